//! Authored levels of detail, from `MSFT_lod` and from files beside the model.

use std::fs;

use serde_json::{Value, json};
use throng_scene::{LevelStart::*, *};

use crate::gltf::Builder;

/// Each level's start and width.
fn levels(model: &Model) -> Vec<(LevelStart, f64)> {
    let width = |level: &Level| level.parts.iter().map(|part| part.mesh.bounds().max.x).fold(0.0, f64::max);
    model.shape(0, 0).levels().iter().map(|level| (level.start, width(level))).collect()
}

fn with_lod(extras: Value) -> Builder {
    let mut file = Builder::new();
    file.json["nodes"] = json!([
        {"mesh": 0, "scale": [2, 2, 2], "extensions": {"MSFT_lod": {"ids": [1, 2]}}, "extras": extras},
        {"mesh": 0, "scale": [4, 4, 4]},
        {"children": [3]},
        {"mesh": 0, "scale": [6, 6, 6]},
    ]);
    file
}

#[test]
fn msft_lod_gives_levels_that_start_where_the_extras_say() {
    let read = |extras| levels(with_lod(extras).load().unwrap().scene.models().next().unwrap().1);
    assert_eq!(read(Value::Null), [(Distance(0.0), 1.0), (Distance(40.0), 2.0), (Distance(80.0), 3.0)]);
    assert_eq!(read(json!({"lod_distances": [5, 9]}))[2].0, Distance(9.0));
    let by_size = read(json!({"MSFT_screencoverage": [0.5, 0.2, 0.01]}));
    assert_eq!(by_size[1..], [(ScreenSize(0.5), 2.0), (ScreenSize(0.2), 3.0), (ScreenSize(0.01), 0.0)]);
    assert_eq!(read(json!({"MSFT_screencoverage": [0.5, 0.2, 0]})).len(), 3);
    assert!(
        with_lod(json!({"lod_distances": [9, 5]})).load().unwrap_err().contains("node 0: a level's start")
    );
}

#[test]
fn coarser_nodes_are_not_drawn_for_themselves_and_a_missing_one_is_an_error() {
    let mut file = with_lod(Value::Null);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    assert_eq!(file.load().unwrap().scene.triangle_count(), 1);
    file.json["nodes"][0]["extensions"]["MSFT_lod"]["ids"] = json!([7]);
    assert!(file.load().unwrap_err().contains("there is no node 7"));
    file.json["nodes"][0]["extensions"]["MSFT_lod"]["ids"] = json!([0]);
    assert!(file.load().unwrap_err().contains("a level of itself"));
}

#[test]
fn lod_files_beside_a_model_are_its_levels() {
    for names in [["oak", "oak_lod1", "oak_lod2"], ["oak_LOD0", "oak_LOD1", "oak_LOD2"]] {
        let folder = tempfile::tempdir().unwrap();
        let paths = names.map(|name| folder.path().join(name).with_extension("glb"));
        for (path, scale) in paths.iter().zip([1, 2, 3]) {
            let mut file = Builder::new();
            file.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
            fs::write(path, file.glb()).unwrap();
        }
        let expected = [(Distance(0.0), 1.0), (Distance(40.0), 2.0), (Distance(80.0), 3.0)];
        assert_eq!(levels(&throng_io::load_model(&paths[0]).unwrap()), expected);
        assert_eq!(levels(&throng_io::load_model(&paths[1]).unwrap()).len(), 1);
        fs::write(&paths[2], "broken").unwrap();
        assert_eq!(throng_io::load_model(&paths[0]).unwrap_err().path, paths[2]);
    }
}
