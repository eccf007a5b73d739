//! The WGSL against the oracle, under wgpu and in Chromium. `cargo xtask portability` runs these.

mod chromium;
mod library;
mod native;
mod queries;
mod runtime;

use chromium::Chromium;
use native::Native;

/// Makes a test of each check under wgpu, and one test of all in a browser that they share.
macro_rules! on_both {
    ($($check:ident,)*) => {
        mod under_wgpu {
            $(#[test] fn $check() { super::queries::$check(super::Native::shared()) })*
        }

        #[test]
        #[ignore = "it needs Chromium, which `cargo xtask portability --setup` installs"]
        fn in_chromium() {
            let chromium = Chromium::start();
            $(queries::$check(&chromium);)*
        }
    };
}

on_both! {
    no_aimed_ray_leaks,
    every_query_agrees_with_the_oracle,
    the_reported_faults_do_not_occur,
    cut_outs_are_right_to_the_texel,
    a_lifted_ray_clears_its_instance,
    fragment_shaders_trace_too,
    a_tag_admits_only_its_own_kind,
}

#[test]
#[ignore = "`cargo xtask portability` builds what it needs"]
fn rays_leak_without_the_pins() {
    let file = std::env::var_os("OCCLUDE_UNPINNED_WGSL").unwrap();
    let library = std::fs::read_to_string(file).unwrap();
    let model = queries::case("t_junction.obj");
    let leaks = queries::leaks(Native::shared(), &library, &model, Default::default());
    println!("{leaks} rays leak");
    assert!(leaks > 0);
}
