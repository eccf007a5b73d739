//! NumPy's `.npy`, in either order of elements and of bytes.

use super::{Schema, Table};
use crate::error::Parsed;
use crate::text::one_line;
use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn parse<const N: usize>(schema: &Schema<N>, bytes: &[u8]) -> Parsed<Table<N>> {
    let not_plain =
        || format!("it must be a plain array of numbers, with columns {}", schema.usage());
    if !has_plain_header(bytes) {
        return Err(format!("the header is corrupt or not supported: {}", not_plain()));
    }
    let file =
        NpyFile::new(bytes).map_err(|e| format!("the header is corrupt: {}", one_line(e)))?;
    let (count, width) = match *file.shape() {
        [count, width] => (count as usize, width as usize),
        [0] => (0, N),
        [width] => (1, width as usize),
        ref shape => return Err(format!("its shape is {shape:?}, but {}", not_plain())),
    };
    schema.check_width(width)?;
    let DType::Plain(element) = file.dtype() else { return Err(not_plain()) };
    if file.len().saturating_mul(element.size_field()) > bytes.len() as u64 {
        return Err(format!("the header declares {count} rows, but the file is cut short"));
    }
    let mut rows = vec![schema.defaults; count];
    match (element.type_char(), element.size_field()) {
        (TypeChar::Float, 4) => fill(&mut rows, width, file, |x: f32| x.into()),
        (TypeChar::Float, 8) => fill(&mut rows, width, file, |x: f64| x),
        (TypeChar::Int, 4) => fill(&mut rows, width, file, |x: i32| x.into()),
        (TypeChar::Int, 8) => fill(&mut rows, width, file, |x: i64| x as f64),
        _ => Err(format!("its elements are {element}; save them as float32 or float64")),
    }?;
    for (index, row) in rows.iter().enumerate() {
        (schema.check)(row).map_err(|why| format!("row {index} (counting from 0): {why}"))?;
    }
    Ok(Table { rows, optional: width - schema.required })
}

/// The crate trusts a header: its length, how deep it nests, and the product of its sizes.
fn has_plain_header(bytes: &[u8]) -> bool {
    let header = match bytes[MAGIC.len()..] {
        [1, _, a, b, ref rest @ ..] | [_, _, a, b, 0, 0, ref rest @ ..] => {
            rest.get(..u16::from_le_bytes([a, b]).into())
        }
        _ => None,
    };
    header.is_some_and(|header| {
        let count = |is: fn(&u8) -> bool| header.iter().filter(|c| is(c)).count();
        count(|c| b"([{".contains(c)) <= 2
            && count(u8::is_ascii_digit) <= 19
            && count(|c| c.eq_ignore_ascii_case(&b'x')) == 0
    })
}

fn fill<T: Deserialize, const N: usize>(
    rows: &mut [[f64; N]],
    width: usize,
    file: NpyFile<&[u8]>,
    widen: impl Fn(T) -> f64,
) -> Parsed<()> {
    let (order, count) = (file.order(), rows.len());
    let mut elements = file.data().map_err(one_line)?;
    let mut next = || elements.next().and_then(Result::ok).map(&widen).ok_or("it is cut short");
    match order {
        Order::C => {
            for cell in rows.iter_mut().flat_map(|row| &mut row[..width]) {
                *cell = next()?;
            }
        }
        Order::Fortran => {
            for (column, row) in (0..width).flat_map(|c| (0..count).map(move |r| (c, r))) {
                rows[row][column] = next()?;
            }
        }
    }
    Ok(())
}
