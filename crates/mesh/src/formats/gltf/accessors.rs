//! The numbers in a glTF file's buffers. The crate's own iterators panic on corrupt files.

use super::document::{Document, item, valid};
use crate::error::Parsed;
use crate::polygons::check_size;
use crate::text::quote;
use gltf::json::accessor::ComponentType;
use gltf::json::validation::USize64;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

pub(super) struct Accessors<'a> {
    document: &'a Document,
    /// A GLB file's own buffer.
    binary: Option<&'a [u8]>,
    folder: &'a Path,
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
            Some(index) if self.count(index)? == count => self.read(index),
            Some(index) => Err(format!("accessor {index} should have {count} elements")),
        }
    }

    pub fn read<const N: usize>(&self, index: usize) -> Parsed<Vec<[f64; N]>> {
        // Zeros take no room in the file, so nothing else would bound them.
        const MAX_ZEROS: usize = 1 << 24;
        let accessor = item(&self.document.accessors, index, "accessor")?;
        if valid(&accessor.type_, "type")?.multiplicity() != N {
            return Err(format!("accessor {index} should have {N} components"));
        }
        let component = valid(&accessor.component_type, "component type")?.0;
        let array = |view: gltf::json::Index<_>, offset: USize64, count| {
            let normalized = accessor.normalized;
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
        let loaded = self.load(view.buffer.value())?;
        let buffer = loaded.as_deref().map(Vec::as_slice).or(self.binary).unwrap_or_default();
        let width = component.size();
        let stride = view.byte_stride.map(|s| s.0).filter(|&s| s > 0).unwrap_or(N * width);
        let elements = || {
            let in_view = buffer
                .get(usize::try_from(view.byte_offset.unwrap_or_default().0).ok()?..)?
                .get(usize::try_from(offset).ok()?..usize::try_from(view.byte_length.0).ok()?)?;
            let element = |bytes: &[u8]| {
                let bytes = bytes.get(..N * width)?;
                Some(std::array::from_fn(|i| decode(&bytes[i * width..], component, normalized)))
            };
            let all = in_view.chunks(stride).take(count).map(element).collect::<Option<Vec<_>>>();
            all.filter(|all| all.len() == count)
        };
        elements().ok_or_else(|| {
            format!(
                "buffer view {index} does not hold {count} elements: it is cut short or corrupt"
            )
        })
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
        let bytes = match data_url::DataUrl::process(uri) {
            Ok(url) => url.decode_to_vec().map(|d| Rc::new(d.0)).map_err(|error| error.to_string()),
            Err(_) => self.load_file(uri),
        };
        let bytes = bytes.map_err(|why| format!("cannot read buffer {}: {why}", quote(uri)))?;
        loaded.insert(index, bytes.clone());
        Ok(Some(bytes))
    }

    fn load_file(&self, uri: &str) -> Parsed<Rc<Vec<u8>>> {
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        // On Windows even `//host/share` reaches the network.
        let is_rooted = |part| matches!(part, Component::Prefix(_) | Component::RootDir);
        if name.contains("://") || Path::new(&name).components().any(is_rooted) {
            return Err("only a relative path is followed; put the file beside the model".into());
        }
        let path = self.folder.join(name).canonicalize().map_err(|error| error.to_string())?;
        if !path.is_file() {
            return Err("it is not a plain file".into());
        }
        let mut loaded = self.by_path.borrow_mut();
        if !loaded.contains_key(&path) {
            let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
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
