use crate::{assert_refused, respellings, through};
use occlude_mesh::{
    Cell, Directions, Error, RayReader, TableFormat, read_directions, read_points, read_rays,
    write_csv,
};

const POINTS: [[f64; 6]; 2] = [[1.5, -2.0, 3.0, 0.0, 0.0, 0.0], [4.0, 5.25, 6.0, 0.0, 0.0, 0.0]];

fn points(bytes: impl AsRef<[u8]>) -> Result<Vec<[f64; 6]>, Error> {
    through("points", bytes, |path| Ok(read_points(path)?.rows))
}

fn npy(element: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn text_tables_are_read_as_people_save_them() {
    for text in [
        "1.5,-2,3\n4,5.25,6\n",
        "x,y,z\n1.5,-2,3\n,,\n4,5.25,6\n",
        "Z;name;X (m);y\n3;\"a;b\";1,5;\u{2212}2\n6;c;4;5,25\n",
        "sep=;\nSurvey of 2 May\n1,5;-2;3;\n4;5,25;6;\n",
        "# z y x\n3.0e+00,-2,1.5\n# a note\n6,5.25,4\n",
        "# x y z of each point\n  1.5  -2\t3\n  4  5.25  6\n",
        ",x,y,z\n0,1.5,-2,3\n1,4,5.25,6\n",
        "id|x|y|z\n#1|1.5|-2|3\n#2|4|5.25|6\n",
        "\"1,5\",\"-2\", \"3\"\n\"4\",\"5,25\",\"6\"\n",
        "x\ty\tz\n1.5\t-2\t3\n4\t5.25\t6\n",
    ] {
        for bytes in respellings(text) {
            let read = points(&bytes).unwrap_or_else(|e| panic!("{}: {e}", bytes.escape_ascii()));
            assert_eq!(read, POINTS, "{}", bytes.escape_ascii());
        }
    }
}

#[test]
fn a_bad_or_ambiguous_table_is_refused_with_the_place() {
    for (text, cause) in [
        ("x,y,z\n\n1,2,3\r\n4,five,6\n", "row 4, column 2 (y): \"five\""),
        ("1,2,x\n4,5,6\n", "row 1, column 3 (z)"),
        ("x,y,z\n1,,3\n", "row 2, column 2 (y): the cell is empty"),
        ("x,y,z\n#N/A,2,3\n", "row 2, column 1 (x)"),
        ("x,y,z\n1,5,2,3\n", "row 2, column 4"),
        ("x;y;z\n1;2,500;3\n", "row 2, column 2 (y): \"2,500\" can be read two ways"),
        ("x;y;z\n1.234;2,5;3\n", "both points and commas"),
        ("x,y,z\n1,2,inf\n", "row 2: inf is not a finite number"),
        ("x,y,z,nx\n1,2,3,4\n", "all of the columns"),
        ("x,y,z,X\n1,2,3,4\n", "two columns are named x"),
        ("north,east,up\n1,2,3\n", "x y z [nx ny nz]"),
        ("1,2,3\nx,y,z\n4,5,6\n", "row 2, column 1 (x)"),
        ("0,1,2\n1.0,2.0,3.0\n", "column numbers"),
        ("0,1,2\n1.0,1e-05,inf\n", "column numbers"),
        ("id,x,y,z\na,1,2,3\nTotal:,1,2,3\n", "row 3: \"Total:\" sums up"),
        ("1,2,3,4\n", "4 columns"),
        ("x,y,z,name\n1,2,3,\"a\n4,5,6,b\n", "never closed"),
    ] {
        assert_refused(points(text), cause);
    }
}

#[test]
fn column_numbers_are_no_ray_whatever_follows_them() {
    for row in ["0,0,5,0,0,-1", "0.5,0.5,5.0,0,0,-1"] {
        let text = format!("0,1,2,3,4,5\n{row}\n");
        assert_refused(through("rays", text, |path| read_rays(path)), "column numbers");
    }
}

#[test]
fn npy_is_read_in_either_order_and_width() {
    let by_row = [1.5f32, -2.0, 3.0, 4.0, 5.25, 6.0].map(f32::to_le_bytes).concat();
    let by_column = [1.5, 4.0, -2.0, 5.25, 3.0, 6.0].map(f64::to_be_bytes).concat();
    assert_eq!(points(npy("<f4", "False", "(2, 3)", &by_row)).unwrap(), POINTS);
    assert_eq!(points(npy(">f8", "True", "(2, 3)", &by_column)).unwrap(), POINTS);
    for (element, shape, cause) in [
        ("<f4", "(3, 2)", "2 columns"),
        ("<f4", "(3, 3)", "cut short"),
        ("<f4", "(4000000000, 3)", "cut short"),
        ("<f4", "(9999999999999, 9999999999999)", "corrupt"),
        ("<c8", "(1, 3)", "float32 or float64"),
    ] {
        assert_refused(points(npy(element, "False", shape, &by_row)), cause);
    }
}

#[test]
fn optional_columns_have_defaults() {
    let rays = |text: &str| through("rays", text, |path| read_rays(path)).unwrap();
    assert_eq!(rays("1 2 3 4 5 6"), [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, f64::INFINITY]]);
    let shuffled = "t_max,dx,dy,dz,ox,oy,oz\n9,4,5,6,1,2,3";
    assert_eq!(rays(shuffled), [[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 0.0, 9.0]]);
    assert!(rays("ox,oy,oz,dx,dy,dz\n").is_empty());

    let directions = |text: &str| through("sun", text, |path| read_directions(path));
    let weighted = Directions {
        vectors: vec![[0.0, 1.0, 2.0]],
        weights: Some(vec![0.5]),
        unused: vec!["1".into(), "\"Hour\"".into()],
    };
    assert_eq!(directions(",Hour,Hours,x,y,z\n0,9,0.5,0,1,2").unwrap(), weighted);
    assert_eq!(directions("0,1,2").unwrap().weights, None);
    assert_refused(directions("x,y,z,Sun hours\n0,1,0,2"), "\"Sun hours\" is weight");
    assert_refused(directions("0,0,0"), "row 1: the direction is zero");
    assert_refused(directions("0,0,1,-1"), "negative");
}

#[test]
fn what_is_written_reads_back() {
    for name in ["a.NPY", "a.csv"] {
        let read = through(name, "", |path| {
            let names = ["x", "y", "z", "nx", "ny", "nz"];
            TableFormat::of(path).unwrap().write_numbers(path, names, &POINTS).unwrap();
            read_points(path)
        });
        assert_eq!(read.unwrap().rows, POINTS);
    }
}

#[test]
fn a_line_may_count_the_rows_after_it() {
    for text in ["2\n1.5 -2 3\n4 5.25 6\n", "# x y z\n1\n1.5,-2,3\n1\n4,5.25,6\n"] {
        assert_eq!(points(text).unwrap(), POINTS, "{text}");
    }
    assert_refused(points("3\n1.5 -2 3\n4 5.25 6\n"), "announces 3 rows, but 2 follow");
    assert_refused(points("x,y,z\n1,2,3\n1\n4,5,6\n"), "row 3, column 2");
}

#[test]
fn a_column_that_could_change_an_answer_is_read_or_refused() {
    let with_normal = |names: &str| points(format!("x,y,z,{names}\n1,2,3,0,1,0"));
    for names in ["normals_x,normals_y,normals_z", "Normals:0,Normals:1,Normals:2"] {
        assert_eq!(with_normal(names).unwrap(), [[1.0, 2.0, 3.0, 0.0, 1.0, 0.0]]);
    }
    for names in ["vx,vy,vz", "dx,dy,dz", "X_vec,Y_vec,Z_vec", "i,j,k", "n[0],n[1],n[2]"] {
        assert_refused(
            with_normal(names),
            &format!("{:?} is nx", names.split(',').next().unwrap()),
        );
    }
    with_normal("red,green,blue").unwrap();
    assert_refused(points("1 2 3 0.9 0.8 0.7"), "colour");
    assert_refused(points(npy("<i4", "False", "(1, 6)", &[9, 0, 0, 0].repeat(6))), "colour");
    points("1 2 3 0 0.707 0.707\n1 2 3 0 0 0").unwrap();
    points("1 2 3 0 5 0\n1 2 3 0 -5 0").unwrap();

    let rays = |name: &str| {
        through("rays", format!("ox,oy,oz,dx,dy,dz,{name}\n1,2,3,4,5,6,7"), |path| read_rays(path))
    };
    for (name, meant) in [("Length", "tmax"), ("farClip", "tmax"), ("min_distance", "tmin")] {
        assert_refused(rays(name), &format!("{name:?} is {meant}"));
    }
    rays("minute").unwrap();
    let sun = through("sun", "dx,dy,dz,DNI\n0,1,0,800", |path| read_directions(path));
    assert_refused(sun, "\"DNI\" is weight");
}

#[test]
fn rays_come_in_batches_from_every_format() {
    const COUNT: usize = 20_000;
    let rows: Vec<_> = (0..COUNT).map(|i| std::array::from_fn(|c| (8 * i + c) as f64)).collect();
    let text: String = rows.iter().map(|row: &[f64; 8]| format!("{row:.3?}\r\n")).collect();
    let by_row: Vec<_> = rows.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    let by_column: Vec<_> =
        (0..8).flat_map(|c| rows.iter().flat_map(move |row| row[c].to_le_bytes())).collect();
    let shape = format!("({COUNT}, 8)");
    for bytes in [
        text.replace(['[', ']'], "").into_bytes(),
        npy("<f8", "False", &shape, &by_row),
        npy("<f8", "True", &shape, &by_column),
    ] {
        through("rays", bytes, |path| {
            let mut reader = RayReader::open(path).unwrap();
            assert!(rows.chunks(9000).all(|batch| reader.read(9000).unwrap() == batch));
            assert!(reader.read(1).unwrap().is_empty());
        });
    }
    assert_refused(points(npy("<f8", "False", "(1, 3)", &[0; 24]).repeat(2)), "several arrays");
}

#[test]
fn text_that_a_spreadsheet_would_change_is_marked_as_text() {
    let plain = ["Küche", "2nd floor", "E5", "March", "", "a,\"b\"\nc"];
    let risky =
        ["=1+1", " -a", "@b", "0503100000012345", "3E5", "1-2", "SEPT2", "9 pm", "True", "'t"];
    through("a.csv", "", |path| {
        let names = [&plain[..], &risky].concat();
        let row = |at: usize| [Cell::Number(0.1), Cell::Text(names[at])];
        write_csv(path, &["x", "object"], names.len(), row).unwrap();
        let rows: Vec<_> = csv::Reader::from_path(path).unwrap().records().flatten().collect();
        let right = plain.map(String::from).into_iter().chain(risky.map(|name| format!("'{name}")));
        assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[1])), Vec::from_iter(right));
        assert_eq!(&rows[0][0], "0.1");
    });
}

#[test]
fn a_long_table_keeps_its_rows_in_order() {
    through("a.csv", "", |path| {
        write_csv(path, &["x"], 70_001, |at| [Cell::Number(at as f64)]).unwrap();
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.lines().skip(1).map(|line| line.parse::<u32>().unwrap()).eq(0..70_001));
    });
}
