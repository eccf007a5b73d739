//! Text and flat shapes on sRGB pixels, with smooth edges.

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont, point};
use ab_glyph_rasterizer::Rasterizer;
use glam::{IVec2, Vec2, Vec3};

pub type Colour = [u8; 3];

pub struct Canvas {
    size: [usize; 2],
    /// Rows from the top.
    pub pixels: Vec<Colour>,
}

/// How a line of text is set.
#[derive(Clone, Copy)]
pub struct Type {
    /// In pixels.
    pub height: f32,
    pub colour: Colour,
    /// The share of its width that lies to the left of its anchor.
    pub align: f32,
    /// It shrinks if it would be wider than this.
    pub room: f32,
}

impl Canvas {
    pub fn new(size: [usize; 2], colour: Colour) -> Self {
        Self { size, pixels: vec![colour; size[0] * size[1]] }
    }

    /// Copies whole rows in, from row `top` down.
    pub fn paste(&mut self, top: usize, rows: &[Colour]) {
        self.pixels[top * self.size[0]..][..rows.len()].copy_from_slice(rows);
    }

    /// Fills the whole pixels between two corners. `colour` gets the share of the way across.
    pub fn rectangle(&mut self, from: Vec2, to: Vec2, colour: impl Fn(f32) -> Colour) {
        let from = from.round().as_ivec2();
        let to = to.round().as_ivec2().max(from + 1);
        for x in from.x..to.x {
            let colour = colour(((x - from.x) as f32 + 0.5) / (to.x - from.x) as f32);
            (from.y..to.y).for_each(|y| self.blend(IVec2::new(x, y), colour, 1.0));
        }
    }

    pub fn polygon(&mut self, corners: &[Vec2], colour: Colour) {
        let origin = corners.iter().fold(Vec2::MAX, |least, &at| least.min(at)).floor();
        let size = corners.iter().fold(Vec2::ZERO, |most, at| most.max(at - origin)) + 2.0;
        let mut rasterizer = Rasterizer::new(size.x as usize, size.y as usize);
        let local = |corner: &Vec2| point(corner.x - origin.x, corner.y - origin.y);
        for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            rasterizer.draw_line(local(from), local(to));
        }
        rasterizer.for_each_pixel_2d(|x, y, cover| {
            self.blend(origin.as_ivec2() + IVec2::new(x as i32, y as i32), colour, cover);
        });
    }

    /// Sets a line of text with its baseline through `anchor`.
    pub fn text(&mut self, text: &str, anchor: Vec2, style: Type) {
        let font = font();
        let (unit, mut width, mut before) = (font.as_scaled(1.0), 0.0, None);
        let place = |id: GlyphId| {
            let start = width + before.replace(id).map_or(0.0, |before| unit.kern(before, id));
            width = start + unit.h_advance(id);
            (id, start)
        };
        let glyphs: Vec<_> = text.chars().map(|letter| font.glyph_id(letter)).map(place).collect();
        let height = style.height.min(style.room / width);
        for (id, start) in glyphs {
            let at = point(anchor.x + height * (start - style.align * width), anchor.y.round());
            let Some(glyph) = font.outline_glyph(id.with_scale_and_position(height, at)) else {
                continue;
            };
            let origin = glyph.px_bounds().min;
            glyph.draw(|x, y, cover| {
                let pixel = IVec2::new(origin.x as i32 + x as i32, origin.y as i32 + y as i32);
                // The strokes of a light font would fade at small sizes.
                self.blend(pixel, style.colour, cover.powf(0.7));
            });
        }
    }

    fn blend(&mut self, at: IVec2, colour: Colour, cover: f32) {
        let [x, y] = at.to_array().map(|coordinate| coordinate as usize);
        if x < self.size[0] && y < self.size[1] {
            let pixel = &mut self.pixels[y * self.size[0] + x];
            *pixel = mixed(*pixel, colour, cover);
        }
    }
}

fn font() -> FontRef<'static> {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the embedded font is valid")
}

/// The first character that would be drawn as an empty box.
pub fn missing_letter(text: &str) -> Option<char> {
    let font = font();
    text.chars().find(|&letter| font.glyph_id(letter) == GlyphId(0))
}

pub fn mixed(under: Colour, over: Colour, cover: f32) -> Colour {
    let [under, over] = [under, over].map(|colour| Vec3::from(colour.map(f32::from)));
    under.lerp(over, cover.clamp(0.0, 1.0)).round().to_array().map(|part| part as u8)
}
