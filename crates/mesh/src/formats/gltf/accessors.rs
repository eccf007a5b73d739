//! The numbers in a glTF file's buffers. The crate's own iterators panic on corrupt files.

use super::document::{Document, item, valid};
use crate::error::Parsed;
use crate::linked;
use crate::polygons::check_size;
use crate::text::quote;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::USize64;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) struct Accessors<'a> {
    document: &'a Document,
    /// A GLB file's own buffer.
    binary: Option<&'a [u8]>,
    pub folder: &'a Path,
    /// Buffers are loaded when first needed, so one that only animations use may be missing.
    by_index: RefCell<HashMap<usize, Rc<Vec<u8>>>>,
    /// A file that many buffers name is held once.
    by_path: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
}

/// Where an array lies, and what it holds.
struct Array {
    view: usize,
    offset: u64,
    count: usize,
    component: ComponentType,
    normalized: bool,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, folder: &'a Path) -> Self {
        Self { document, binary, folder, by_index: <_>::default(), by_path: <_>::default() }
    }

    pub fn count(&self, accessor: usize) -> Parsed<usize> {
        bounded(item(&self.document.accessors, accessor, "accessor")?.count)
    }

    /// Reads an accessor that must have `count` elements, or repeats `absent` if there is none.
    pub fn read_or<const N: usize>(
        &self,
        accessor: Option<usize>,
        count: usize,
        absent: [f64; N],
    ) -> Parsed<Vec<[f64; N]>> {
        match accessor {
            None => Ok(vec![absent; count]),
            Some(index) => self.check_count(index, count).and_then(|()| self.read(index)),
        }
    }

    pub fn read<const N: usize>(&self, index: usize) -> Parsed<Vec<[f64; N]>> {
        self.read_as(index, true)
    }

    /// Reads an accessor of any type, which must have `count` elements. Gives the components of an
    /// element, and all the numbers. Integers are scaled as declared only with `normalize`.
    pub fn read_flat(
        &self,
        index: usize,
        count: usize,
        normalize: bool,
    ) -> Parsed<(usize, Vec<f64>)> {
        self.check_count(index, count)?;
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let width = valid(&accessor.type_, "type")?.multiplicity();
        let numbers = match width {
            1 => self.read_as::<1>(index, normalize)?.into_flattened(),
            2 => self.read_as::<2>(index, normalize)?.into_flattened(),
            3 => self.read_as::<3>(index, normalize)?.into_flattened(),
            4 => self.read_as::<4>(index, normalize)?.into_flattened(),
            9 => self.read_as::<9>(index, normalize)?.into_flattened(),
            _ => self.read_as::<16>(index, normalize)?.into_flattened(),
        };
        Ok((width, numbers))
    }

    /// A copy of a buffer view's bytes.
    pub fn view(&self, index: usize) -> Parsed<Vec<u8>> {
        let bytes = self.with_view(index, |bytes| Some(bytes.to_vec()))?;
        bytes.ok_or_else(|| format!("buffer view {index} is cut short or corrupt"))
    }

    fn check_count(&self, index: usize, count: usize) -> Parsed<()> {
        let fits = self.count(index)? == count;
        fits.then_some(()).ok_or_else(|| format!("accessor {index} should have {count} elements"))
    }

    fn read_as<const N: usize>(&self, index: usize, normalize: bool) -> Parsed<Vec<[f64; N]>> {
        // Zeros take no room in the file, so nothing else would bound them.
        const MAX_ZEROS: usize = 1 << 24;
        let accessor = item(&self.document.accessors, index, "accessor")?;
        if valid(&accessor.type_, "type")?.multiplicity() != N {
            return Err(format!("accessor {index} should have {N} components"));
        }
        let component = valid(&accessor.component_type, "component type")?.0;
        let array = |view: gltf::json::Index<_>, offset: USize64, count| {
            let normalized = accessor.normalized && normalize;
            Array { view: view.value(), offset: offset.0, count, component, normalized }
        };
        let count = bounded(accessor.count)?;
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                self.array(array(view, accessor.byte_offset.unwrap_or_default(), count))?
            }
            None if count <= MAX_ZEROS
                && (accessor.sparse.is_some() || !claims_values(accessor)) =>
            {
                vec![[0.0; N]; count]
            }
            None => {
                return Err(format!("accessor {index} has no data; export without compression"));
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let (places, values, count) = (&sparse.indices, &sparse.values, bounded(sparse.count)?);
            let places = self.array(Array {
                component: valid(&places.component_type, "component type")?.0,
                normalized: false,
                ..array(places.buffer_view, places.byte_offset, count)
            })?;
            let values = self.array(array(values.buffer_view, values.byte_offset, count))?;
            for ([place], value) in places.into_iter().zip(values) {
                let beyond = || format!("sparse accessor {index} has no element {place}");
                *elements.get_mut(place as usize).ok_or_else(beyond)? = value;
            }
        }
        Ok(elements)
    }

    fn array<const N: usize>(&self, array: Array) -> Parsed<Vec<[f64; N]>> {
        let Array { view: index, offset, count, component, normalized } = array;
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let width = component.size();
        let stride = view.byte_stride.map(|s| s.0).filter(|&s| s > 0).unwrap_or(N * width);
        let elements = |view: &[u8]| {
            let in_view = view.get(usize::try_from(offset).ok()?..)?;
            let element = |bytes: &[u8]| {
                let bytes = bytes.get(..N * width)?;
                Some(std::array::from_fn(|i| decode(&bytes[i * width..], component, normalized)))
            };
            let all = in_view.chunks(stride).take(count).map(element).collect::<Option<Vec<_>>>();
            all.filter(|all| all.len() == count)
        };
        self.with_view(index, elements)?.ok_or_else(|| {
            format!(
                "buffer view {index} does not hold {count} elements: it is cut short or corrupt"
            )
        })
    }

    /// Gives `None` if the view does not lie within its buffer.
    fn with_view<T>(
        &self,
        index: usize,
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Parsed<Option<T>> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let loaded = self.load(view.buffer.value())?;
        let buffer = loaded.as_deref().map(Vec::as_slice).or(self.binary).unwrap_or_default();
        let [start, length] = [view.byte_offset.unwrap_or_default(), view.byte_length]
            .map(|size| usize::try_from(size.0).unwrap_or(usize::MAX));
        Ok(buffer.get(start..).and_then(|rest| rest.get(..length)).and_then(read))
    }

    /// A buffer's bytes, or `None` for the GLB file's own.
    fn load(&self, index: usize) -> Parsed<Option<Rc<Vec<u8>>>> {
        let Some(uri) = &item(&self.document.buffers, index, "buffer")?.uri else {
            return if index == 0 { Ok(None) } else { Err(format!("buffer {index} has no data")) };
        };
        let mut loaded = self.by_index.borrow_mut();
        if let Some(bytes) = loaded.get(&index) {
            return Ok(Some(bytes.clone()));
        }
        let bytes =
            linked::embedded(uri).map_or_else(|| self.load_file(uri), |data| data.map(Rc::new));
        let bytes = bytes.map_err(|why| format!("cannot read buffer {}: {why}", quote(uri)))?;
        loaded.insert(index, bytes.clone());
        Ok(Some(bytes))
    }

    fn load_file(&self, uri: &str) -> Parsed<Rc<Vec<u8>>> {
        let path = linked::locate_uri(self.folder, uri)?;
        let mut loaded = self.by_path.borrow_mut();
        if !loaded.contains_key(&path) {
            let bytes = linked::read(&path)?;
            loaded.insert(path.clone(), Rc::new(bytes));
        }
        Ok(loaded[&path].clone())
    }
}

/// An accessor without a buffer view holds zeros, unless an extension fills it. Its bounds tell.
fn claims_values(accessor: &gltf::json::Accessor) -> bool {
    let bounds = [&accessor.min, &accessor.max].into_iter().filter_map(|b| b.as_ref()?.as_array());
    bounds.flatten().any(|bound| bound.as_f64() != Some(0.0))
}

fn bounded(count: USize64) -> Parsed<usize> {
    let count = usize::try_from(count.0).unwrap_or(usize::MAX);
    check_size(count, 0).map(|()| count)
}

fn decode(bytes: &[u8], component: ComponentType, normalized: bool) -> f64 {
    let two = || [bytes[0], bytes[1]];
    let four = || [bytes[0], bytes[1], bytes[2], bytes[3]];
    let (value, largest): (f64, f64) = match component {
        ComponentType::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
        ComponentType::U8 => (bytes[0].into(), u8::MAX.into()),
        ComponentType::I16 => (i16::from_le_bytes(two()).into(), i16::MAX.into()),
        ComponentType::U16 => (u16::from_le_bytes(two()).into(), u16::MAX.into()),
        ComponentType::U32 => return u32::from_le_bytes(four()).into(),
        ComponentType::F32 => return f32::from_le_bytes(four()).into(),
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}
