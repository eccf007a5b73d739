//! What the library declares.

use occlude_pack::WGSL;
use wgpu::naga::front::wgsl::parse_str;

#[test]
fn it_declares_no_variable_entry_point_or_id_and_every_name_has_our_prefix() {
    let load = "fn occlude_load(i: u32) -> vec4u { return vec4u(); }";
    let module = parse_str(&[WGSL, load].concat()).unwrap();
    assert!(module.global_variables.is_empty() && module.entry_points.is_empty());
    assert!(module.overrides.iter().all(|(_, it)| it.id.is_none()));
    let names = (module.functions.iter().map(|(_, it)| &it.name))
        .chain(module.types.iter().map(|(_, it)| &it.name))
        .chain(module.constants.iter().map(|(_, it)| &it.name))
        .chain(module.overrides.iter().map(|(_, it)| &it.name));
    let names = Vec::from_iter(names.flatten());
    let is_ours =
        |name: &str| ["occlude_", "Occlude", "OCCLUDE_"].iter().any(|it| name.starts_with(it));
    assert!(names.len() > 100);
    assert_eq!(names.iter().find(|name| !is_ours(name)), None);
}
