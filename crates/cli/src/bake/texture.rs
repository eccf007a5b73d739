//! `occlude bake --texture`: a model's parts as a layout, and what is said about their UVs.

use super::report::counted;
use super::{Done, Format, Job};
use crate::progress;
use anyhow::{Result, ensure};
use occlude_bake::{Layout, Outcome, Part};
use occlude_mesh::{GreyImage, Model};
use std::collections::{BTreeMap, HashMap};

/// The most parts that one remark names.
const MOST_NAMES: usize = 6;

impl Job<'_> {
    pub(super) fn textures(&self, size: u32) -> Result<Done> {
        let (args, model) = (self.args, &self.inputs.sources.model);
        let (uvs, parts) = (model.uvs(args.uv)?, parts(model));
        let is_one_image = self.format == Format::Png;
        let layout = Layout { size, uvs: &uvs, parts: &parts, is_one_image };
        let bar = progress::of("Baking");
        let baked = self.baker.textures(&layout, &self.inputs.directions, args.distance, bar)?;

        let remarks = remarks(model, &parts, &baked.outcomes, args.uv);
        let is_spoilt = is_one_image && baked.outcomes.contains(&Outcome::Overlapping);
        ensure!(
            !baked.images.is_empty() && !is_spoilt,
            "{} cannot be baked into its UVs.\n{}\nUnwrap it without overlaps, choose another set \
             with --uv, {}or leave out --texture to get vertex colours.",
            args.mesh.display(),
            remarks.join("\n"),
            if is_spoilt && parts.len() > 1 {
                "write a .glb, whose parts can each have an image, "
            } else {
                ""
            },
        );
        remarks.iter().for_each(|remark| note!("{remark}"));
        let paint = |triangle, at| Some([baked.at(&layout, triangle, at)?; 3]);
        let picture = self.view.as_ref().map(|view| self.baker.picture(view, paint)).transpose()?;

        let image = |pixels| GreyImage { size: [size; 2], pixels };
        let images: Vec<_> = baked.images.into_iter().map(image).collect();
        if is_one_image {
            images[0].write_png(&args.output)?;
        } else {
            let image_of_part: Vec<_> = baked.outcomes.iter().map(Outcome::image).collect();
            model.write_textured_glb(&args.output, args.uv, &images, &image_of_part)?;
        }
        let what = format!("{} of {size}x{size}", counted(images.len(), "image", "images"));
        Ok(Done { what, spread: baked.spread, summary: baked.summary, picture })
    }
}

fn parts(model: &Model) -> Vec<Part> {
    let mut firsts = HashMap::new();
    let parts = model.parts().iter().enumerate().map(|(index, part)| {
        let first =
            part.mesh.zip(part.primitive).map(|source| *firsts.entry(source).or_insert(index));
        Part { triangles: part.triangles.clone(), copy_of: first.filter(|&first| first != index) }
    });
    parts.collect()
}

/// A line for each thing that the user should know, with the parts that it applies to.
fn remarks(model: &Model, parts: &[Part], outcomes: &[Outcome], set: u32) -> Vec<String> {
    let mut names: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (index, (part, outcome)) in parts.iter().zip(outcomes).enumerate() {
        let mut remark = |text: &str| {
            let names = names.entry(text.into()).or_default();
            let name = name(model, part.copy_of.unwrap_or(index));
            if names.len() <= MOST_NAMES && !names.contains(&name) {
                names.push(name);
            }
        };
        match *outcome {
            Outcome::NoUvs => remark(&format!("Not baked, for lack of UV set {set}")),
            Outcome::Collapsed => remark("Not baked, since the UVs have no area"),
            Outcome::Overlapping => remark("Not baked, since the UVs overlap or repeat"),
            Outcome::Baked { overlap, without_uvs, .. } => {
                if without_uvs > 0 {
                    remark("Some faces have no UVs, and were left out");
                }
                if overlap > 0.001 {
                    remark("Some UVs overlap, and those texels show the most open face");
                }
                if part.copy_of.is_some() {
                    remark("Several nodes share a mesh, and its texels show their mean");
                }
            }
        }
    }
    let line = |(text, mut names): (String, Vec<String>)| {
        names.get_mut(MOST_NAMES).into_iter().for_each(|last| *last = "and more".into());
        format!("{text}: {}.", names.join(", "))
    };
    names.into_iter().map(line).collect()
}

/// Such as `"Truck" (material "glass")`.
fn name(model: &Model, index: usize) -> String {
    let part = &model.parts()[index];
    let own = if part.name.is_empty() {
        format!("part {}", index + 1)
    } else {
        format!("{:?}", part.name)
    };
    match part.material.map(|material| &model.materials()[material].name) {
        Some(material) if !material.is_empty() => format!("{own} (material {material:?})"),
        _ => own,
    }
}
