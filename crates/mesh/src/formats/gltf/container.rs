//! The two containers of glTF: JSON alone, and GLB with its chunks.

use crate::error::Parsed;
use crate::text::{self, one_line};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) const MAGIC: &[u8; 4] = b"glTF";
pub(crate) const JSON: &[u8; 4] = b"JSON";
pub(crate) const BINARY: &[u8; 4] = b"BIN\0";

pub(super) struct Container<'a> {
    json: &'a [u8],
    /// A GLB file's own buffer.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8]) -> Parsed<Self> {
        const CUT: &str = "it is cut short or corrupt";
        if !bytes.starts_with(MAGIC) {
            return Ok(Self { json: bytes, binary: None });
        }
        let word = |bytes: &[u8], at: usize| {
            bytes[at.min(bytes.len())..]
                .first_chunk()
                .map(|&w| u32::from_le_bytes(w) as usize)
                .ok_or(CUT)
        };
        match word(bytes, 4)? {
            2 => {}
            version => return Err(format!("it is a GLB file of version {version}, not 2")),
        }
        let mut rest = bytes.get(12..word(bytes, 8)?).ok_or(CUT)?;
        let (mut json, mut binary) = (None, None);
        while rest.len() >= 8 {
            let (data, next) = rest[8..].split_at_checked(word(rest, 0)?).ok_or(CUT)?;
            // Extensions may add chunks, which a reader must pass over.
            match rest[4..].first_chunk() {
                Some(JSON) => json = json.or(Some(data)),
                Some(BINARY) => binary = binary.or(Some(data)),
                _ => {}
            }
            rest = next;
        }
        Ok(Self { json: json.ok_or("it has no JSON chunk")?, binary })
    }

    /// The document as a tree, with integers where the file has `3.0` or `3e0`, as glTF allows.
    pub fn tree(&self) -> Parsed<Value> {
        let mut tree = self.parse_as_written()?;
        restore_integers(&mut tree);
        Ok(tree)
    }

    /// Builds the tree, which is slower, only for a file that needs it.
    pub fn parse<T: DeserializeOwned>(&self) -> Parsed<T> {
        self.parse_as_written().or_else(|_| T::deserialize(self.tree()?).map_err(not_gltf))
    }

    fn parse_as_written<T: DeserializeOwned>(&self) -> Parsed<T> {
        let json = text::decode(self.json);
        serde_json::from_str(text::trim(json.trim_end_matches('\0'))).map_err(not_gltf)
    }
}

fn not_gltf(error: serde_json::Error) -> String {
    format!("it is not glTF 2.0: {}", one_line(error))
}

pub(super) fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        // In a user's own data the difference may matter.
        Value::Object(fields) => {
            fields
                .iter_mut()
                .filter(|(key, _)| *key != "extras")
                .for_each(|(_, v)| restore_integers(v));
        }
        _ => {
            let is_whole = |x: &f64| x.fract() == 0.0 && (0.0..9e15).contains(x);
            if let Some(whole) = value.as_f64().filter(is_whole) {
                *value = (whole as u64).into();
            }
        }
    }
}
