//! Checking users' shader code.

use throng_scene::*;

const GOOD: &str = "fn vertex(vertex: Vertex, instance: Instance) -> Vertex {\n    return vertex;\n}\n";

fn line_of(source: &str) -> usize {
    match Hook::new(source, 1.0) {
        Err(SceneError::Hook { line, .. }) => line,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_fault_is_named_at_its_own_line() {
    for (fault, line) in [
        ("fn other() {\n    let a = ;\n}", 5),
        ("fn other() -> f32 {\n\n    return missing;\n}", 6),
        ("fn other(a: vec2f) {\n    let b = a + vec3f();\n}", 5),
        ("fn other() {\n    let a = 1;", 5),
        ("\nstruct Surface { a: f32 }", 5),
        ("@group(0) @binding(0) var<uniform> a: f32;", 4),
        ("\n\nfn surface(surface: Surface) -> f32 { return 1.0; }", 6),
        ("fn surface(s: Surface, i: Instance) -> Surface {\n_ = dpdx(s.alpha); return s; }", 5),
        ("fn surface(s: Surface, i: Instance) -> Surface {\nif true {\nworkgroupBarrier(); } return s; }", 6),
    ] {
        let source = format!("{GOOD}{fault}");
        assert_eq!(line_of(&source), line, "{fault}");
        assert_eq!(line_of(&format!("\u{feff}{}", source.replace('\n', "\r\n"))), line, "{fault}");
    }
    assert_eq!(line_of("fn other() {}"), 1);
    assert!(Hook::new("fn vertex(", 1.0).unwrap_err().to_string().starts_with("line 1, column 11"));
}
