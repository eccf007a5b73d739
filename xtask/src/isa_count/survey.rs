//! Counts every chosen kernel on every chosen target.

use super::Args;
use super::measure::{self, Code};
use super::report::{Count, Report};
use crate::compiler::{Compiler, dxc};
use crate::custom::CustomTest;
use anyhow::{Context, Result, bail};
use occlude_shaders::{Kernel, Program};
use occlude_vk::{Device, DeviceOptions};
use rayon::prelude::*;
use std::io::{self, Write};
use std::process::Command;
use std::{env, fs};

/// A kernel as it runs, and with its loop replaced by two packets and by three. The last two
/// differ by one packet's loads, test and exit, whatever the compiler does to loops and set-up.
struct Subject {
    kernel: Kernel,
    programs: [Program; 3],
    spirv: Vec<Vec<u8>>,
}

pub fn run(args: &Args, compiler: Compiler) -> Result<()> {
    let old = args.compare.as_deref().map(Report::read).transpose()?;
    if let Some(json) = &args.json {
        occlude_mesh::check_output(json, &args.custom)?;
    }
    let subjects = subjects(args, compiler)?;
    if let Some(chip) = &args.posing_as {
        let counts = on_device(args, &subjects, chip, Some(format!("(RADV {chip})")))?;
        return Ok(serde_json::to_writer(io::stdout(), &counts)?);
    }

    let mut report = Report::new(compiler);
    report.results = count(args, &subjects, "spirv", |it, form| measure::spirv(&it.spirv[form]))?;
    let mut done = vec!["spirv".to_owned()];
    for target in args.target.iter().map(|target| target.to_lowercase()) {
        if done.contains(&target) {
            continue;
        }
        let counts = match target.as_str() {
            "dxil" => dxc::library().and_then(|_| {
                count(args, &subjects, "dxil", |it, form| measure::dxil(&it.programs[form]))
            }),
            "device" => on_device(args, &subjects, "device", args.device.clone()),
            chip => on_absent_chip(chip),
        };
        match counts {
            Ok(counts) => report.results.extend(counts),
            Err(why) => _ = report.unavailable.insert(target.clone(), format!("{why:#}")),
        }
        done.push(target);
    }
    if let Some(json) = &args.json {
        occlude_mesh::write_whole(json, |out| Ok(serde_json::to_writer_pretty(out, &report)?))?;
    }
    Ok(write!(io::stdout(), "{}", report.tables(old.as_ref()))?)
}

fn subjects(args: &Args, compiler: Compiler) -> Result<Vec<Subject>> {
    let built_in = Kernel::all().into_iter().map(|it| (it.clone(), Program::built_in(&it)));
    let custom = CustomTest::read_all(&args.custom)?;
    let kernels = built_in.chain(custom.iter().flat_map(CustomTest::kernels)).collect();
    let kernels = occlude_harness::matching(kernels, &args.kernel, |(it, _)| it.to_string())?;
    let subject = |(kernel, program): (Kernel, Program)| {
        let mut programs = [(); 3].map(|()| program.clone());
        programs[1].defines.push("UNROLLED_PACKETS=2".into());
        programs[2].defines.push("UNROLLED_PACKETS=3".into());
        Ok(Subject { kernel, spirv: compiler.compile_all(&programs)?, programs })
    };
    kernels.into_par_iter().map(subject).collect()
}

fn count(
    args: &Args,
    subjects: &[Subject],
    target: &str,
    measure: impl Fn(&Subject, usize) -> Result<Code> + Sync,
) -> Result<Vec<Count>> {
    let count = |subject: &Subject| {
        let (kernel, lanes) = (subject.kernel.to_string(), subject.kernel.layout.lanes as u32);
        let (code, two, three) = (measure(subject, 0)?, measure(subject, 1)?, measure(subject, 2)?);
        if let Some(folder) = args.out.as_ref().filter(|_| !code.listing.is_empty()) {
            let file = folder.join(target).join(format!("{kernel}.txt"));
            let written = fs::create_dir_all(folder.join(target))
                .and_then(|()| fs::write(&file, &code.listing));
            written.with_context(|| format!("cannot write {}", file.display()))?;
        }
        let growth = |of: fn(&Code) -> Option<u32>| {
            Some((f64::from(of(&three)?) - f64::from(of(&two)?)) / f64::from(lanes))
        };
        let (per_triangle, code_bytes_per_triangle) =
            (growth(|it| it.instructions), growth(|it| it.bytes));
        Ok(Count { kernel, target: target.into(), per_triangle, code_bytes_per_triangle, code })
    };
    subjects.par_iter().map(count).collect()
}

fn on_device(
    args: &Args,
    subjects: &[Subject],
    target: &str,
    device: Option<String>,
) -> Result<Vec<Count>> {
    let device = Device::open(&DeviceOptions { device, ..DeviceOptions::default() })?;
    let name = &device.info().name;
    let measure = |it: &Subject, form: usize| {
        measure::machine_code(&device, &it.spirv[form], it.kernel.layout)
    };
    let counts = count(args, subjects, target, measure).with_context(|| {
        format!("it takes a GPU with VK_KHR_pipeline_executable_properties, and tried {name}")
    })?;
    eprintln!("The target `{target}` is {name}.");
    Ok(counts)
}

/// RADV reads the chip to pose as when it is loaded, and aborts on one that it does not know,
/// so each chip gets a process of its own.
fn on_absent_chip(chip: &str) -> Result<Vec<Count>> {
    // Mesa renamed this chip.
    let names =
        if matches!(chip, "gfx1100" | "navi31") { vec!["gfx1100", "navi31"] } else { vec![chip] };
    let mut complaint = String::new();
    for name in names {
        let mut again = Command::new(env::current_exe()?);
        again
            .args(env::args_os().skip(1))
            .args(["--posing-as", name])
            .env("RADV_FORCE_FAMILY", name);
        let output = again.output()?;
        if output.status.success() {
            let counts: Vec<Count> = serde_json::from_slice(&output.stdout)?;
            return Ok(counts.into_iter().map(|it| Count { target: chip.into(), ..it }).collect());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let cause =
            stderr.lines().find(|line| line.starts_with("error") || line.starts_with("radv"));
        complaint = cause.unwrap_or_default().trim_start_matches("error: ").into();
    }
    bail!(
        "RADV did not pose as this chip ({complaint}). It takes Linux, Mesa 22.3 to 25 (`--setup` \
         installs mesa-vulkan-drivers) and one of Mesa's chip names, such as polaris10 or navi21"
    )
}
