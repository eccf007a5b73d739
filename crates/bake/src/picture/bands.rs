//! Shares a picture's pixels among threads, so the host works while the device does.

use crate::Error;
use crate::meter::Meter;
use occlude_trace::backend::lock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

/// The pixels that a thread works on at a time, few enough that their memory is reused.
const BAND: usize = 1 << 12;

/// Calls `draw` with each band of `pixels` and its start, until one fails or the meter cancels.
///
/// A parallel iterator would not do: the meter belongs to this thread, and threads that waited for it
/// would fall into step and all want the device at once.
pub fn draw_in_bands<T: Send>(
    pixels: &mut [T],
    meter: &mut Meter,
    draw: impl Fn(usize, &mut [T]) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let bands = Mutex::new(pixels.chunks_mut(BAND).enumerate());
    let (unreported, failure) = (AtomicU64::new(0), OnceLock::new());
    let next = || lock(&bands).next();
    let drain = |after_each: &mut dyn FnMut() -> Result<(), Error>| {
        while failure.get().is_none()
            && let Some((index, band)) = next()
        {
            let drawn = draw(index * BAND, band).and_then(|()| {
                unreported.fetch_add(band.len() as u64, Relaxed);
                after_each()
            });
            if let Err(error) = drawn {
                failure.get_or_init(|| error);
            }
        }
    };
    let mut report = || match unreported.swap(0, Relaxed) {
        0 => Ok(()),
        pixels => Ok(meter.advance(pixels)?),
    };
    rayon::in_place_scope(|scope| {
        (1..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| drain(&mut || Ok(()))));
        drain(&mut report);
    });
    failure.into_inner().map_or_else(report, Err)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Progress;
    use std::ops::ControlFlow::{Break, Continue};

    #[test]
    fn each_pixel_is_drawn_and_counted_once() {
        let (mut pixels, mut done) = (vec![0; 9 * BAND + 5], 0);
        let mut meter = Meter::new(pixels.len() + 1, |progress: Progress| {
            done = progress.done;
            Continue(())
        });
        let number = |first, band: &mut [usize]| {
            (first..).zip(band).for_each(|(at, pixel)| *pixel += at);
            Ok(())
        };
        assert_eq!(draw_in_bands(&mut pixels, &mut meter, number), Ok(()));
        drop(meter);
        assert!(done == pixels.len() as u64 && pixels.into_iter().eq(0..done as usize));
    }

    #[test]
    fn a_failure_and_a_cancellation_are_returned() {
        let (pixels, failure) = (&mut [(); 9 * BAND], Error::InvalidArgument("band 7".into()));
        let fail =
            |first, _: &mut [()]| if first == 7 * BAND { Err(failure.clone()) } else { Ok(()) };
        assert_eq!(draw_in_bands(pixels, &mut Meter::unseen(), fail), Err(failure));
        let cancelled = draw_in_bands(pixels, &mut Meter::new(9, |_| Break(())), |_, _| Ok(()));
        assert_eq!(cancelled, Err(occlude_trace::Error::Cancelled.into()));
    }
}
