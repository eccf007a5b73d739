//! NumPy's `.npy`, in either order of elements and of bytes.

use super::reader::Shape;
use super::schema::Schema;
use crate::error::Parsed;
use crate::text::one_line;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// Rows that are converted at once, so that they stay in the cache.
const BLOCK: usize = 1 << 13;

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

pub(super) struct NpyRows<const N: usize> {
    schema: &'static Schema<N>,
    source: Box<dyn Source>,
    /// In Fortran order, where the first column starts.
    first_column: Option<u64>,
    count: usize,
    width: usize,
    done: usize,
    element_size: usize,
    is_big_endian: bool,
    /// Converts little-endian elements.
    widen: fn(&[u8]) -> Vec<f64>,
}

impl<const N: usize> NpyRows<N> {
    /// `file` has been read up to the end of the magic string.
    pub fn open(schema: &'static Schema<N>, mut file: File) -> Parsed<(Self, Shape)> {
        let not_plain =
            || format!("it must be a plain array of numbers, with columns {}", schema.usage());
        let header = plain_header(&mut file)
            .ok_or_else(|| format!("the header is corrupt or not supported: {}", not_plain()))?;
        let start = header.len() as u64;
        let header = NpyHeader::from_reader(&header[..])
            .map_err(|error| format!("the header is corrupt: {}", one_line(error)))?;
        let (count, width) = match *header.shape() {
            [count, width] => (count as usize, width as usize),
            [0] => (0, N),
            [width] => (1, width as usize),
            ref shape => return Err(format!("its shape is {shape:?}, but {}", not_plain())),
        };
        schema.check_width(width)?;
        let DType::Plain(element) = header.dtype() else { return Err(not_plain()) };
        let kind = (element.type_char(), element.size_field());
        let widen: fn(&[u8]) -> Vec<f64> = match kind {
            (TypeChar::Float, 4) => |bytes| widen(bytes, |x| f32::from_le_bytes(x).into()),
            (TypeChar::Float, 8) => |bytes| widen(bytes, f64::from_le_bytes),
            (TypeChar::Int, 4) => |bytes| widen(bytes, |x| i32::from_le_bytes(x).into()),
            (TypeChar::Int, 8) => |bytes| widen(bytes, |x| i64::from_le_bytes(x) as f64),
            _ => {
                return Err(format!("its elements are {element}; save them as float32 or float64"));
            }
        };
        let length = file.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let end = header.len().saturating_mul(kind.1).saturating_add(start);
        if end > length.unwrap_or(i64::MAX as u64) {
            return Err(cut_short(count));
        }
        let (source, first_column): (Box<dyn Source>, _) = match (header.order(), length) {
            (Order::C, _) => (Box::new(file), None),
            (Order::Fortran, Some(_)) => (Box::new(file), Some(start)),
            // A pipe cannot jump from column to column.
            (Order::Fortran, None) => {
                let mut all = Vec::new();
                file.read_to_end(&mut all).map_err(one_line)?;
                (Box::new(Cursor::new(all)), Some(0))
            }
        };
        let rows = Self {
            schema,
            source,
            first_column,
            count,
            width,
            done: 0,
            element_size: kind.1 as usize,
            is_big_endian: element.endianness() == Endianness::Big,
            widen,
        };
        Ok((
            rows,
            Shape { count: Some(count), optional: width - schema.required, ..<_>::default() },
        ))
    }

    pub fn read(&mut self, limit: usize) -> Parsed<Vec<[f64; N]>> {
        let wanted = limit.min(self.count - self.done);
        let mut rows = Vec::with_capacity(wanted.min(1 << 20));
        while rows.len() < wanted {
            let (from, length) = (rows.len(), BLOCK.min(wanted - rows.len()));
            let elements = self.read_block(length).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => cut_short(self.count),
                _ => one_line(error),
            })?;
            let strides = if self.first_column.is_some() { [1, length] } else { [self.width, 1] };
            rows.resize(from + length, self.schema.defaults);
            for (index, row) in rows[from..].iter_mut().enumerate() {
                for (column, cell) in row[..self.width].iter_mut().enumerate() {
                    *cell = elements[index * strides[0] + column * strides[1]];
                }
                (self.schema.check)(row)
                    .map_err(|why| format!("row {} (counting from 0): {why}", self.done + index))?;
            }
            self.done += length;
        }
        // `np.save` appends when it is given an open file.
        let mut next = [0; MAGIC.len()];
        if self.done == self.count && self.source.read_exact(&mut next).is_ok() && next == MAGIC {
            return Err("it holds several arrays; join them into one".into());
        }
        Ok(rows)
    }

    /// The elements of the next `rows` rows, in the file's order.
    fn read_block(&mut self, rows: usize) -> io::Result<Vec<f64>> {
        let size = self.element_size;
        let mut bytes = vec![0; rows * self.width * size];
        match self.first_column {
            None => self.source.read_exact(&mut bytes)?,
            Some(start) => {
                for (column, bytes) in bytes.chunks_mut(rows * size).enumerate() {
                    let before = (column * self.count + self.done) * size;
                    self.source.seek(SeekFrom::Start(start + before as u64))?;
                    self.source.read_exact(bytes)?;
                }
            }
        }
        if self.is_big_endian {
            bytes.chunks_mut(size).for_each(<[u8]>::reverse);
        }
        Ok((self.widen)(&bytes))
    }
}

fn widen<const SIZE: usize>(bytes: &[u8], value: impl Fn([u8; SIZE]) -> f64) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&element| value(element)).collect()
}

fn cut_short(count: usize) -> String {
    format!("the header declares {count} rows, but the file is cut short")
}

/// All the bytes before the elements. The crate trusts a header: its length, how deep it nests,
/// and the product of its sizes.
fn plain_header(file: &mut File) -> Option<Vec<u8>> {
    let mut read = |length: usize| {
        let mut bytes = vec![0; length];
        file.read_exact(&mut bytes).ok().map(|()| bytes)
    };
    let version = read(2)?;
    let length = read(if version[0] == 1 { 2 } else { 4 })?;
    let ([a, b] | [a, b, 0, 0]) = length[..] else { return None };
    let header = read(u16::from_le_bytes([a, b]).into())?;
    let count = |is: fn(&u8) -> bool| header.iter().filter(|c| is(c)).count();
    let is_plain = count(|c| b"([{".contains(c)) <= 2
        && count(u8::is_ascii_digit) <= 19
        && count(|c| c.eq_ignore_ascii_case(&b'x')) == 0;
    is_plain.then(|| [MAGIC, &version, &length, &header].concat())
}
