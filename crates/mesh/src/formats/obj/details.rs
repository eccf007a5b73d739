//! An OBJ file's names, materials, UVs, normals and colours. Damage to them spoils no shape, so
//! it only leaves them out.

use super::is_face;
use crate::details::Details;
use foldhash::HashMap;

#[derive(Default)]
pub(super) struct DetailReader {
    /// Groups name the parts only outside objects.
    is_in_object: bool,
    materials: HashMap<String, usize>,
}

impl DetailReader {
    /// Takes a statement after the shape's reader, which has counted `vertices` by then.
    pub fn statement(&mut self, statement: &str, vertices: usize, details: &mut Details) {
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        let (rest, obj) = (rest.trim(), &mut details.obj);
        let mut numbers = rest.split_whitespace().map(|word| word.parse().unwrap_or(f32::NAN));
        let mut next_or = |absent: f32| numbers.next().unwrap_or(absent);
        match keyword {
            "vt" => obj.uvs.push([f32::NAN, 0.0].map(next_or)),
            "vn" => obj.normals.push([f32::NAN; 3].map(&mut next_or)),
            "v" | "V" => {
                let mut words = rest.split_whitespace().skip(3);
                if let [Some(r), Some(g), Some(b)] = [(); 3].map(|()| words.next()?.parse().ok()) {
                    details.set_colour(vertices - 1, [r, g, b]);
                }
            }
            _ if is_face(keyword) => {
                let counts = [obj.uvs.len(), obj.normals.len()];
                obj.corners.extend(rest.split_whitespace().map(|corner| {
                    let mut fields = corner.split('/').skip(1);
                    counts.map(|count| index(fields.next(), count).unwrap_or(u32::MAX))
                }));
            }
            "o" | "g" if keyword == "o" || !self.is_in_object => {
                self.is_in_object = keyword == "o" && !rest.is_empty();
                details.begin_part(|part| part.name = rest.into());
            }
            "usemtl" => {
                let material = *self.materials.entry(rest.into()).or_insert_with(|| {
                    obj.materials.push(rest.into());
                    obj.materials.len() - 1
                });
                details.begin_part(|part| part.material = Some(material));
            }
            _ => {}
        }
    }
}

/// From 0. A negative index counts back from `count`.
fn index(field: Option<&str>, count: usize) -> Option<u32> {
    let index: i64 = field?.parse().ok()?;
    u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).ok()
}
