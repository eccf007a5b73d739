use crate::{assert_refused, through};
use occlude_mesh::{Mesh, check_output, write_whole};
use std::{fs, io};

#[test]
fn the_old_file_is_whole_during_a_write_and_after_a_failed_one() {
    through("out.csv", "old", |path| {
        let failed = write_whole(path, |out| {
            out.write_all(&[b'x'; 1 << 20])?;
            assert_eq!(fs::read(path)?, b"old");
            Err(io::Error::other("the disk is full"))
        });
        assert_refused(failed, "out.csv: the disk is full");
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    });
}

#[test]
fn an_output_that_is_an_input_or_cannot_be_written_is_refused() {
    through("in.csv", "input", |input| {
        let (folder, link) = (input.parent().unwrap(), input.with_file_name("link.csv"));
        fs::hard_link(input, &link).unwrap();
        assert_refused(check_output(folder.join("./in.csv"), [input]), "also an input");
        assert_refused(check_output(link, [input]), "also an input");
        assert_refused(check_output(folder, [input]), "it is a folder");
        assert_refused(check_output(folder.join("a/b.csv"), [input]), "folder does not exist");
        check_output(folder.join("new.csv"), [input]).unwrap();
        assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
    });
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    through("real.csv", "old", |real| {
        let link = real.with_file_name("link.csv");
        symlink(real, &link).unwrap();
        fs::set_permissions(real, fs::Permissions::from_mode(0o640)).unwrap();
        write_whole(&link, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(real).unwrap(), b"new");
        assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
    });
}

#[test]
fn a_shaded_mesh_keeps_its_coordinates_and_gets_greys() {
    for x in [0.5, 5712345.01] {
        let positions = vec![[x, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        let mesh = Mesh { positions, triangles: vec![[0, 2, 1]] };
        through("a.ply", "", |path| {
            mesh.write_shaded(path, &[0.0, 8.0, 2.0], 8.0).unwrap();
            assert_eq!(Mesh::read(path).unwrap(), mesh);
            let bytes = fs::read(path).unwrap();
            let before_face = &bytes[..bytes.len() - 13];
            assert!(before_face.ends_with(&[&[64; 3][..], &2f32.to_le_bytes()].concat()));
        });
    }
}

#[test]
fn a_file_that_is_being_written_has_no_name() {
    through("out.csv", "old", |path| {
        let files = || fs::read_dir(path.parent().unwrap()).unwrap().count();
        write_whole(path, |out| write!(out, "{}", files())).unwrap();
        // Windows lists a file that it will delete on closing.
        assert!(cfg!(windows) || fs::read(path).unwrap() == b"1");
        assert_eq!(files(), 1);
    });
}

#[cfg(unix)]
#[test]
fn a_dangling_link_gets_its_target() {
    use std::os::unix::fs::symlink;
    through("other", "", |other| {
        let [link, step, target, cycle] = ["a", "b", "c", "d"].map(|n| other.with_file_name(n));
        for (to, from) in [("b", &link), ("c", &step), ("d", &cycle)] {
            symlink(to, from).unwrap();
        }
        write_whole(&link, |out| out.write_all(b"new")).unwrap();
        assert!(link.is_symlink() && fs::read(target).unwrap() == b"new");
        assert_refused(write_whole(cycle, |_| Ok(())), "links");
    });
}
