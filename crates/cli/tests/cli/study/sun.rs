use super::{EQUINOX, facing, ground, rows, study, study_at, values, wall};
use crate::shapes::Shape;
use crate::{Folder, assert_within};
use glam::DVec3;

/// The hours of a sensor that faces up and one that faces east, with nothing around them.
fn free(options: &str) -> Vec<f64> {
    study_at(&ground(0.1), "0,1,0,0,1,0\n0,1,0,1,0,0\n", &format!("sun {options}"))
}

#[test]
fn a_building_without_ground_gets_the_whole_day_on_its_roof_and_next_to_none_in_the_north() {
    let folder = Folder::with(&[("a.obj", include_str!("../../faults/bake/cube_building.obj"))]);
    let rows = rows(&folder.run(&format!("sun a.obj --up z -o - --grid 5 {EQUINOX}")));
    assert_eq!(rows.len(), 6 * 16);
    assert_within(&facing(&rows, DVec3::Z), 12.15..=12.2);
    assert_within(&facing(&rows, DVec3::Y), 0.1..=0.3);
    assert_within(&facing(&rows, DVec3::NEG_Y), 11.85..=12.1);
    assert_within(&facing(&rows, DVec3::NEG_Z), 0.0..=0.0);
}

#[test]
fn a_wall_on_the_equator_hides_the_sun_for_as_long_as_it_takes_to_clear_it() {
    // At the equinox the sun passes from east to west overhead, at 15 degrees an hour.
    let scene = ground(4.0).and(wall([0.0, -50.0], [0.0, 50.0], 3.0));
    let rows = study(&scene, "sun --grid 2 --at 0,0 --date 2027-03-20 --step 1");
    let errors = rows.iter().filter(|row| row.normal.y == 1.0).map(|row| {
        let hidden = (3.0 / row.at.x.abs()).atan().to_degrees() / 15.0;
        // Refraction shows the sun 0.564 degrees earlier at the open end of the day.
        row.value - (12.0 - hidden + 0.564 / 15.0)
    });
    assert_within(&errors.collect::<Vec<_>>(), -0.015..=0.015);
}

#[test]
fn a_shadow_falls_to_the_south_in_the_southern_hemisphere() {
    // At the equinox a wall from east to west casts a shadow of its height times tan(latitude).
    let scene = ground(4.0).and(wall([-90.0, 0.0], [90.0, 0.0], 2.0));
    let hours = "--date 2027-03-20 --hours 8:00..16:00 --zone UTC";
    for (latitude, southward) in [(-45, 1.0), (45, -1.0)] {
        let rows = study(&scene, &format!("sun --grid 1 --at {latitude},0 {hours}"));
        let on_ground = |is_shaded| {
            let in_shadow = |z: f64| (0.0..2.0).contains(&(southward * z));
            values(&rows, |row| row.normal.y == 1.0 && in_shadow(row.at.z) == is_shaded)
        };
        assert_eq!((on_ground(true), on_ground(false)), (vec![0.0; 16], vec![8.0; 48]));
    }
}

#[test]
fn north_turns_clockwise() {
    for (turn, north) in [(0, DVec3::NEG_Z), (90, DVec3::X), (-90, DVec3::NEG_X)] {
        let rows = study(&Shape::cube(), &format!("sun --grid 1 --north {turn} {EQUINOX}"));
        assert_within(&facing(&rows, north), 0.1..=0.3);
        assert_within(&facing(&rows, -north), 11.85..=12.1);
    }
}

#[test]
fn hours_follow_the_clocks_on_the_day_that_they_change() {
    // The sun is due south at 12:48 on the Saturday, and at 13:48 on the Sunday.
    let options = "--at 52.01,4.37 --hours 9:00..15:00 --zone Europe/Amsterdam --step 2";
    for (day, eastern) in [(27, 3.8), (28, 4.8)] {
        let hours = free(&format!("{options} --date 2027-03-{day}"));
        assert_eq!(hours[0], 6.0);
        assert_within(&hours[1..], eastern - 0.02..=eastern + 0.02);
    }
    let pole = "--at -90,0 --hours 0:00..24:00 --zone Antarctica/McMurdo";
    assert_eq!(free(&format!("{pole} --date 2027-09-26"))[0], 23.0);
}

#[test]
fn a_whole_day_is_as_long_at_any_longitude_and_step() {
    let places = ["-180", "-97.4 --step 7", "0 --step 240", "151.2", "180 --step 0.5"];
    let hours = places.map(|rest| free(&format!("--date 2027-06-21 --at 52,{rest}"))[0]);
    assert_within(&hours, 16.65..=16.66);
}

#[test]
fn polar_days_add_up_exactly_across_new_year_and_a_leap_day_and_polar_nights_have_none() {
    // Steps of a minute make this more than one batch.
    let days = "--date 2027-12-30..2028-03-01 --step 1";
    assert_eq!(free(&format!("--at -88,10 {days}"))[0], 63.0 * 24.0);
    assert_eq!(free(&format!("--at 88,10 {days}")), [0.0; 2]);
}

#[test]
fn bad_arguments_are_named_before_a_device_is_needed() {
    let folder = Folder::with(&[("a.obj", &ground(500.0).obj()), ("line.obj", LINE)]);
    let (at, day, zone) = ("--at 52,4", "--date 2027-03-21", "--zone Europe/Amsterdam");
    for (options, cause) in [
        (format!("--at 91,4 {day}"), "latitude, which comes first, must be from -90 to 90"),
        (format!("--at nan,4 {day}"), "latitude"),
        (format!("--at 52,-181 {day}"), "longitude must be"),
        (format!("--at 52 {day}"), "a latitude and a longitude"),
        (format!("{at} --date 2027-02-29"), "\"2027-02-29\" is no date"),
        (format!("{at} --date 21-03-27"), "from 1583 to 2999"),
        (format!("{at} --date 2027-12-01..2027-01-31"), "lies before the first"),
        (format!("{at} {day} --step 0"), "step must be"),
        (format!("{at} {day} --hours 9:00..15:00"), "--zone"),
        (format!("{at} {day} --hours 9..15 --zone Europe/Delft"), "is no time zone"),
        (format!("{at} {day} --hours 9:00..24:01 {zone}"), "from 0:00 to 24:00"),
        (format!("{at} {day} --hours 9.5..15 {zone}"), "such as 9:00..15:00"),
        (format!("{at} {day} --hours 15:00..9:00 {zone}"), "end after they start"),
        (format!("{at} {day} --north inf"), "north cannot"),
        (format!("{at} {day} --grid 0.001"), "too many cells"),
        (format!("{at} {day} --picture a.png --size 90x90"), "at least 320x240"),
        (format!("{at} {day} --picture a.png --title Köln-Αθήνα-Київ-東京"), "has no '東'"),
    ] {
        folder.fails(&format!("sun a.obj --up y -o a.csv --device none {options}"), cause);
    }
    folder.fails(&format!("sun a.obj -o a.csv {EQUINOX}"), "add --up z or --up y");
    folder.fails("sky a.obj --up y -o a.npy", "must end in .csv or .ply");
    folder.fails("sky line.obj --up y -o a.csv", "no area");
    assert!(!folder.path("a.csv").exists());
}

const LINE: &str = "v 0 0 0\nv 1 1 1\nv 3 3 3\nf 1 2 3\n";
