//! Tables.

use glam::{DAffine3, DVec3, Vec3};
use throng_io::{Angles, Decimal, FileError, Input, Mapping, Reader, Table, Up, load_table};
use throng_scene::{Instance, Mesh, Model, Scene};

use crate::{Folder, assert_says, instances};

const TREES: &str = include_str!("samples/trees.csv");

fn read(text: impl AsRef<[u8]>, mapping: &Mapping) -> Result<Table, FileError> {
    load_table(Folder::new().with("in.csv", text), mapping, &[])
}

fn rows(table: Table) -> Vec<(DAffine3, Instance)> {
    let mut scene = Scene::new();
    table.place(&mut scene).unwrap();
    instances(&scene)
}

fn plain(text: &str) -> Vec<(DAffine3, Instance)> {
    rows(read(text, &Mapping::default()).unwrap())
}

fn named(name: &str) -> Option<String> {
    Some(name.into())
}

fn by(column: &str) -> Mapping {
    Mapping { color_by: named(column), ..Mapping::default() }
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found}, not {expected:?}");
}

#[test]
fn a_map_has_north_at_minus_z_and_keeps_its_centimetres() {
    let found = plain(TREES);
    assert_near(found[0].0.translation, [534_222.53, 0.0, -5_214_561.55]);
    assert_eq!(found[2].1, found[2].1.id(4_000_000_000).size(0.25));
    let wide = plain("Easting;Northing\n200000,01;5000000,02\n800000,03;6100000,04\n200001,05;5000000");
    let mut places: Vec<_> = wide.iter().map(|row| row.0.translation).collect();
    places.sort_by(|a, b| a.x.total_cmp(&b.x));
    assert_near(places[1], [200_001.05, 0.0, -5e6]);
    assert_near(places[2], [800_000.03, 0.0, -6_100_000.04]);
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    let semicolons = TREES.replace(',', ";");
    let quoted: String =
        TREES.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ","))).collect();
    let forms = [
        semicolons.clone(),
        semicolons.replace('.', ","),
        semicolons.replace('.', ",").replace("5214", "5.214.").replace("534", "534\u{a0}"),
        format!("sep=;\n{semicolons}"),
        TREES.replace(',', "\t").replace('.', ","),
        TREES.replace(',', " | "),
        quoted,
        format!("\u{feff}{}", TREES.replace('\n', "\r\n")),
        TREES.replace('\n', "\r"),
        TREES.replace('\n', "\n\n,,,,,\n"),
        TREES.replace('\n', ",\n"),
        TREES.replace("\n8", "\n# felled, perhaps\n8"),
        format!("Trees by x and y,,,\n\"Survey of 2013, east\n\n{TREES}"),
        TREES.replace("id,x,y,scale", " ID , X (m) ,\"Y [m]\", Scale"),
        TREES.trim_end().replace("534222.53", " +5.3422253E+05 ").replace("Föhre,", "Föhre,NA"),
    ];
    let utf16: Vec<u8> = format!("\u{feff}{TREES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for mapping in [by("kind"), by("age")] {
        let clean = read(TREES, &mapping).unwrap();
        for form in forms.iter().map(String::as_bytes).chain([&utf16[..]]) {
            let table = read(form, &mapping)
                .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(form)));
            assert_eq!(table.legend, clean.legend);
            assert_eq!(rows(table), rows(clean.clone()), "{}", String::from_utf8_lossy(form));
        }
    }
}

#[test]
fn every_format_gives_the_same_rows() {
    let folder = Folder::new();
    let files = ["records.npy", "snappy.parquet", "zstd.parquet"];
    for mapping in [by("kind"), by("age")] {
        for file in files {
            assert_eq!(
                rows(load_table(folder.path(file), &mapping, &[]).unwrap()),
                rows(read(TREES, &mapping).unwrap()),
                "{file}"
            );
        }
    }
    let expected = plain("x,y,z\n1,2,3\n-4,5,6");
    assert_eq!(rows(load_table(folder.path("columns.npy"), &Mapping::default(), &[]).unwrap()), expected);
    for text in [
        "1,2,3\n-4,5,6",
        "# x y z\n 1.0  2 3\n-4.0  5 6 \n",
        "1 2 3\n-4 5 6",
        "Points:0,Points:1,Points:2\n1,2,3\n-4,5,6",
    ] {
        assert_eq!(plain(text), expected, "{text}");
    }
}

#[test]
fn a_large_file_is_cut_only_between_rows() {
    let text: String =
        (0..300_000).map(|row| format!("{row},{},\"two\nlines, \"\"quoted\"\"\"\n", row % 7)).collect();
    let table = read(format!("y,x,remark\n{text}"), &Mapping::default()).unwrap();
    assert_eq!(table.tiles.iter().map(|tile| tile.1.len()).sum::<usize>(), 300_000);
    assert_says(
        read(format!("y,x,remark\n{text}1,?,"), &Mapping::default()).unwrap_err(),
        &["line 600002, column 2"],
    );
}

#[test]
fn what_is_ambiguous_or_unreadable_is_an_error_at_its_place() {
    for (text, words) in [
        ("x,y\r\n1,2\r\n\r\n3,abc\r\n", &["line 4, column 2 (y)", "\"abc\""][..]),
        ("x,y\n1,2\n,4", &["line 3, column 1 (x)", "empty"]),
        ("x,y\n1,NaN", &["line 2, column 2"]),
        ("x,y\n1,inf", &["line 2, column 2"]),
        ("x,y\n1,1e300", &["line 2, column 2", "beyond"]),
        ("x,y\n1,5,2,5", &["line 2, column 3", "4 cells"]),
        ("x,y,z,w\n1,2,3,4\n1,2,3", &["line 3, column 4", "3 cells"]),
        ("x;y\n1,5;2\n3;2.5", &["line 3, column 2", "decimal mark"]),
        ("x;y\n1,5;2\n3;2.500", &["line 3, column 2", "`decimal`"]),
        ("x\ty\n1,234\t2", &["line 2, column 1", "`decimal`"]),
        ("x,y,name\n1,2,\"open\n3,4,b\n5,6,c", &["line 2, column 3", "quote"]),
        ("x,y\n1,2\nTotal,3", &["line 3, column 1"]),
        ("id,x,y\n1,1,2\n2,3,4\nTotal,4,6", &["line 4", "totals"]),
        ("x,X,y\n1,2,3", &["column 1 (x)", "column 2 (X)"]),
        ("a,b\n1,2", &["no columns x and y", "\"a\", \"b\""]),
        ("1,2,3,4\n5,6,7,8", &["no names"]),
        ("x,y,color\n1,2,red\n3,4,ripe", &["line 3, column 3", "`color_by`"]),
        ("x,y,qx,qy,qz,qw\n1,2,0,0,0,0", &["line 2, column 6", "zero"]),
        ("name,Latitude,Longitude\na,47.07,15.43", &["degrees", "project"]),
        ("x,y\n15.43951,47.07084\n15.44822,47.06113", &["degrees", "project"]),
        ("", &["empty"]),
    ] {
        assert_says(read(text, &Mapping::default()).expect_err(text), words);
    }
    assert_says(read(TREES, &by("knid")).unwrap_err(), &["did you mean `kind`"]);
    assert_says(read(b"x,y,kind\n1,2,F\xf6hre", &by("kind")).unwrap_err(), &["line 2, column 3", "UTF-8"]);
    assert_says(read("x,y,h\n1,2,3\n1,2,4\n1,2,5 m", &by("h")).unwrap_err(), &["line 4, column 3"]);
    assert!(!read("x,y\n1,\u{1b}[2J", &Mapping::default()).unwrap_err().to_string().contains('\u{1b}'));
    for (decimal, x) in [(Decimal::Point, 1234.0), (Decimal::Comma, 1.234)] {
        let table = read("x\ty\n1,234\t2", &Mapping { decimal: Some(decimal), ..Mapping::default() });
        assert_near(rows(table.unwrap())[0].0.translation, [x, 0.0, -2.0]);
    }
}

#[test]
fn the_axis_that_is_up_turns_positions_scales_and_rotations_alike() {
    let text = "x,y,z,sx,sy,sz,qw,qx,qy,qz\n1,2,3,4,5,6,1,0,0,1";
    let [y, z] = [Some(Up::Y), None].map(|up| read(text, &Mapping { up, ..Mapping::default() }).unwrap());
    assert!(y.notes.is_empty() && z.notes[0].contains("z is taken to be up"));
    let (turn, [y, z]) = (Up::Z.rotation(), [y, z].map(|table| rows(table)[0].0));
    assert_near(y.transform_point3(DVec3::X), [1.0, 6.0, 3.0]);
    assert!(z.abs_diff_eq(turn * y * turn.inverse(), 1e-5));
    // A quarter turn takes east to north.
    for (text, angles) in [
        ("yaw\n0,0,1,90", None),
        ("yaw\n0,0,1,1.5708", None),
        ("Yaw (rad)\n0,0,1,7.854", None),
        ("yaw\n0,0,1,14.1372", Some(Angles::Radians)),
    ] {
        let table = read(format!("x,y,size,{text}"), &Mapping { angles, ..Mapping::default() });
        assert_near(rows(table.unwrap())[0].0.transform_vector3(DVec3::X), [0.0, 0.0, -1.0]);
    }
}

#[test]
fn spheres_and_arrows_fit_between_their_neighbours() {
    for step in [1e-6, 1.0, 300.0] {
        let text: String = (0..400)
            .map(|n| format!("{},{},0,{}\n", f64::from(n % 20) * step, f64::from(n / 20) * step, n % 2 * 70))
            .collect();
        let diameter = plain(&format!("x,y,u,v\n{text}"))[0].0.matrix3.x_axis.length() / step;
        assert!((0.3..0.7).contains(&diameter), "{diameter}");
        let table = read(
            format!("x,y,u,v\n{text}"),
            &Mapping { arrows: vec!["u".into(), "V".into()], ..Mapping::default() },
        )
        .unwrap();
        assert_eq!(table.legend.as_ref().unwrap().scale.as_ref().unwrap().0, [0.0, 70.0]);
        let tips: Vec<_> = rows(table).iter().map(|row| row.0.transform_vector3(DVec3::Y) / step).collect();
        assert!(tips[0] == DVec3::ZERO && tips[1].abs_diff_eq(DVec3::NEG_Z, 0.2), "{}", tips[1]);
    }
}

#[test]
fn colours_are_srgb_or_stand_for_a_column() {
    for text in [
        "colour\n0,0,#ff8000",
        "R,G,B\n0,0,255,128,0",
        "red,green,blue\n0,0,1,0.5,0",
        "color\n0,0,\"rgb(255, 128, 0)\"",
    ] {
        assert!(
            plain(&format!("x,y,{text}"))[0].1.color().abs_diff_eq(Vec3::new(1.0, 0.2159, 0.0), 1e-3),
            "{text}"
        );
    }
    let [ages, kinds] = ["age", "kind"].map(|column| read(TREES, &by(column)).unwrap());
    let (legend, tints) =
        (ages.legend.clone().unwrap(), rows(ages).iter().map(|row| row.1.color()).collect::<Vec<_>>());
    assert_eq!((legend.scale.unwrap().0, &legend.entries[0].0[..]), ([10.0, 30.0], "no value"));
    assert!(tints[0].z > tints[0].y && tints[1].x == tints[1].z && tints[2].y > 0.7, "{tints:?}");
    let names: Vec<_> = kinds.legend.clone().unwrap().entries.into_iter().map(|entry| entry.0).collect();
    let tints: Vec<_> = rows(kinds).iter().map(|row| row.1.color()).collect();
    assert!(names == ["Föhre", "oak"] && tints[0] == tints[2] && tints[0] != tints[1]);
    let many: String = (0..99).map(|n| format!("{n},0,{}\n", n.min(30))).collect();
    let entries = read(format!("x,y,k\n{many}"), &Mapping { categories: true, ..by("k") })
        .unwrap()
        .legend
        .unwrap()
        .entries;
    assert_eq!([&entries[0].0, &entries[1].0, &entries[20].0], ["30", "0", "11 more"]);
}

#[test]
fn categories_choose_models_or_variants() {
    let (folder, mapping) = (Folder::new(), Mapping { model_by: named("kind"), ..Mapping::default() });
    let triangles = |models: &[(Option<&str>, Mesh)]| {
        let models: Vec<_> = models
            .iter()
            .map(|(category, mesh)| (category.map(Into::into), Model::from(mesh.clone())))
            .collect();
        let table = load_table(folder.path("trees.csv"), &mapping, &models)?;
        Ok::<_, FileError>(
            table.tiles[0]
                .1
                .iter()
                .map(|row| table.model.shape(row.look()[0], 0).triangles())
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(triangles(&[(Some("oak"), Mesh::cube()), (None, Mesh::plane())]).unwrap(), [12, 2, 12]);
    assert_eq!(triangles(&[(None, Mesh::cube()), (None, Mesh::plane())]).unwrap(), [2, 12, 2]);
    assert_says(triangles(&[(Some("oak"), Mesh::cube())]).unwrap_err(), &["line 3, column 5", "Föhre"]);
}

#[test]
fn files_in_memory_are_read_and_each_instance_leads_back_to_its_row_across_tiles() {
    let files = [
        ("a.csv", "x,y,name\n9e6,0,far\n0,0,near\n9000001,0,also far\n"),
        ("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ("a.mtl", "newmtl a\nKd 1 0 0"),
    ];
    let reader = Reader {
        files: files.map(|(name, text)| (name.into(), text.as_bytes().into())).into(),
        ..Reader::default()
    };
    let document =
        Input { reader, models: vec![(None, "a.obj".into())], ..Input::new("a.csv") }.load().unwrap();
    assert_eq!(document.scene.models().next().unwrap().1.parts()[0].material.base_color.y, 0.0);
    let name = |set: usize, instance| {
        let table = document.sets[set].table.as_ref().unwrap();
        table.cells(table.row_of(instance)).unwrap().remove(2).1
    };
    assert_eq!([name(0, 0), name(1, 0), name(1, 1)], ["near", "far", "also far"]);

    let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/samples/records.npy");
    let cells = load_table(samples, &Mapping::default(), &[]).unwrap().lookups[0].cells(1).unwrap();
    assert!(cells.contains(&("kind".into(), "Föhre".into())), "{cells:?}");
}

#[test]
fn rows_that_end_in_empty_cells_are_no_title_and_rows_that_are_commented_out_no_data() {
    let numbered = Mapping { x: named("2"), y: named("3"), ..Mapping::default() };
    for (text, mapping) in [
        ("name,E,N,note\na,12.5,345.25,\nb,14.5,360.75,x", &numbered),
        ("a,12.5,345.25,tall\nb,14.5,360.75,", &numbered),
        ("a,12.5,345.25,\nb,14.5,360.75,short", &numbered),
        ("name,x,y\na,12.5,345.25\n# c,9000,9000\n#1,14.5,360.75", &Mapping::default()),
        ("12,5 345,25\n14,5 360,75", &Mapping::default()),
    ] {
        assert!(rows(read(text, mapping).unwrap()) == plain("x,y\n12.5,345.25\n14.5,360.75"), "{text}");
    }
    assert!(read("x (m),y (ft)\n1,2", &Mapping::default()).unwrap().notes[1].contains("column 2"));
}

#[test]
fn a_last_row_is_taken_for_totals_only_by_a_whole_word() {
    assert_eq!(plain("x,y,species\n1,0,oak\n2,5,ash\n3,1,sumac\n").len(), 3);
    assert!(read("x,y,species\n1,0,oak\n2,5,ash\n3,5,Grand Total:\n", &Mapping::default()).is_err());
}

#[test]
fn long_integers_keep_every_digit() {
    let folder = Folder::new();
    for name in ["stars.npy", "stars.parquet"] {
        let mapping = Mapping { categories: true, ..by("source") };
        let document = Input { mapping, ..Input::new(folder.path(name)) }.load().unwrap();
        let legend = format!("{:?}", document.legends);
        assert_says(legend, &["9007199254740992", "9007199254740993"]);
    }
}

#[test]
fn a_slice_or_a_sample_shows_some_rows_and_knows_their_places_in_the_file() {
    let text = (0..100).fold("x,y,u,kind\n".to_owned(), |text, n| {
        text + &format!("{n},0,{},{}\n", if n == 5 { "nan" } else { "1" }, ["oak", "ash"][n % 2])
    });
    let chosen = |keep: &[&str], sample| {
        let keep = keep.iter().map(|&rule| rule.into()).collect();
        let table = read(&text, &Mapping { keep, sample, scale: vec!["u".into()], ..Mapping::default() })?;
        let lookup = table.lookups[0].clone();
        let found: Vec<usize> = rows(table).iter().map(|(place, _)| place.translation.x as usize).collect();
        assert!(found.iter().enumerate().all(|(at, &x)| lookup.row_of(at) == x));
        Ok::<_, FileError>(found)
    };
    assert_eq!(chosen(&["X=..2"], None).unwrap(), [0, 1, 2]);
    assert_eq!(chosen(&["x=2..9", "kind=ash", "u=.."], None).unwrap(), [3, 7, 9]);
    let sample = chosen(&["x=50.."], Some(10)).unwrap();
    assert!(sample.len() == 10 && sample.is_sorted() && sample[0] >= 50 && sample[9] > 70, "{sample:?}");
    assert_eq!(sample, chosen(&["x=50.."], Some(10)).unwrap());
    assert_says(chosen(&["x=4.."], None).unwrap_err(), &["line 7"]);
    for (rule, words) in [
        ("x=200..", "none of its 100"),
        ("kind=0..1", "line 2"),
        ("x", "z=0..1.5"),
        ("age=1..2", "no column"),
    ] {
        assert_says(chosen(&[rule], None).unwrap_err(), &[words]);
    }
}

#[test]
fn a_grid_of_rows_is_a_table_and_a_likely_vector_is_pointed_out() {
    let header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2, 2)}\n";
    let bytes =
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header, &[0, 0, 1, 0, 2, 0, 3, 0]].concat();
    let table = load_table(Folder::new().with("grid.npy", bytes), &Mapping::default(), &[]).unwrap();
    assert_says(&table.notes[0], &["4 rows"]);
    assert_eq!(rows(table)[3].0.translation, DVec3::new(3.0, 0.0, 0.0));
    assert_says(
        read("x,y,z,Vx,Vy,Vz\n1,2,3,4,5,6", &Mapping::default()).unwrap().notes.concat(),
        &["Vx,Vy,Vz"],
    );
}
