use std::fs;

use throng::Loader;

const TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5126, "count": 3}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]
}"#;

#[test]
fn a_file_is_read_once_under_any_name_and_again_after_failing_or_being_forgotten() {
    let (folder, mut loader) = (tempfile::tempdir().unwrap(), Loader::new());
    let path = folder.path().join("tree.gltf");
    fs::write(&path, "").unwrap();
    assert!(loader.load(&path).wait().unwrap_err().to_string().contains("tree.gltf: the file is empty"));
    fs::write(&path, TRIANGLE).unwrap();
    assert_eq!(loader.load(&path).wait().unwrap().triangles(), 1);
    fs::write(&path, "").unwrap();
    assert_eq!(
        loader.load(folder.path().join(".").join("tree.gltf")).ready().unwrap().unwrap().triangles(),
        1
    );
    loader.forget(&path);
    assert!(loader.load(&path).wait().is_err());
}
