//! Materials, blending, ink and hooks.

use std::f32::consts::PI;

use throng::{
    AlphaMode, Bounds, Clip, ColorSpace, Edges, Error, Facing, Hook, MeshData, Texture, TextureMap,
    prelude::*,
};

use super::{Exhibit, add, chance, hue, lattice, stage};

/// `cells` squares of 64 texels side by side. `texel` is given the square's number and a point from −1 to 1.
fn painted(cells: u16, texel: impl Fn(f32, Vec2) -> Vec4) -> Result<Option<TextureMap>, Error> {
    let texels = (0..64u16).flat_map(|y| (0..64 * cells).map(move |x| (x, y)));
    let texels =
        texels.map(|(x, y)| texel((x / 64).into(), (Vec2::new((x % 64).into(), y.into()) - 31.5) / 32.0));
    let bytes = texels.flat_map(|color| (color * 255.0).to_array().map(|value| value as u8)).collect();
    Ok(Some(Texture::new([64 * u32::from(cells), 64], ColorSpace::Srgb, bytes)?.into()))
}

/// Plain, clear coat, subsurface; emissive, matcap, wireframe.
pub fn materials() -> Exhibit {
    let mut scene = stage(Lighting::Day, 30.0)?;
    scene.environment.sun.iter_mut().for_each(|sun| sun.direction = Vec3::new(0.9, -0.5, -0.15));
    let red = Material::color([0.7, 0.05, 0.04]);
    let clay = |_, at: Vec2| {
        (Vec3::new(0.3, 0.75, 0.6) * (1.0 - 0.5 * at.distance(Vec2::splat(-0.4))) + at.length().powi(8) * 0.5)
            .extend(1.0)
    };
    let materials = [
        red.clone(),
        Material { clear_coat: 1.0, clear_coat_roughness: 0.08, ..red },
        Material {
            subsurface: Vec3::new(0.14, 0.05, 0.025),
            roughness: 0.4,
            ..Material::color([0.85, 0.65, 0.55])
        },
        Material { emissive: Vec3::new(1.5, 0.6, 0.1), ..Material::color([0.1; 3]) },
        Material { matcap: painted(1, clay)?, ..Material::default() },
        Material { wireframe: true, line_width: 1.0, ..Material::color([0.05, 0.1, 0.5]) },
    ];
    for (material, n) in materials.into_iter().zip(0u8..) {
        let mesh = Mesh::sphere(if material.wireframe { 12 } else { 48 });
        add(
            &mut scene,
            mesh,
            material,
            Instance::at([1.35 * f32::from(n % 3) - 1.35, 0.5, 1.5 * f32::from(n / 3) - 0.9]),
        )?;
    }
    Ok((scene, Camera::looking_at([0.0, 2.9, 3.2], [0.0, 0.3, 0.0])))
}

/// Glass beads with their shadows, and a pane of each blend mode.
pub fn blending() -> Exhibit {
    let mut scene = stage(Lighting::Day, 40.0)?;
    let glass = Material { alpha_mode: AlphaMode::Blend, roughness: 0.15, ..Material::default() };
    let bead = |at: Vec3, n| {
        Instance::at(at + Vec3::new(0.0, 0.6, -2.5)).tint(hue(chance(n))).opacity(0.25 + 0.6 * chance(n * n))
    };
    add(&mut scene, Mesh::sphere(32), glass, lattice(6, 1.15, bead))?;
    for (alpha_mode, x) in [AlphaMode::Blend, AlphaMode::Add, AlphaMode::Multiply, AlphaMode::Screen]
        .into_iter()
        .zip([-2.1, -0.7, 0.7, 2.1])
    {
        let pane = Material {
            alpha_mode,
            unlit: true,
            base_color: Vec4::new(0.9, 0.35, 0.05, 0.7),
            ..Material::default()
        };
        add(&mut scene, Mesh::quad(), pane, Instance::at([x, 0.7, 1.8]).size(1.2))?;
    }
    Ok((scene, Camera::looking_at([0.0, 2.6, 6.2], [0.0, 0.5, 0.0])))
}

/// Smoke and sparks that face the camera, each with one picture of a flipbook.
pub fn particles() -> Exhibit {
    let mut scene = stage(Lighting::Night, 60.0)?;
    scene.environment.lights.push(Light::point([0.0, 0.6, 0.0], 6.0).color([1.0, 0.45, 0.12]));
    let puff = |frame: f32, at: Vec2| {
        let lobes = 1.0 + 0.08 * frame * (5.0 * at.to_angle() + frame).sin();
        Vec3::ONE.extend((1.0 - 1.3 * at.length() / lobes).max(0.0))
    };
    let base_color_map = painted(4, puff)?;
    let rising = |count: u16, row: &dyn Fn(Instance, f32) -> Instance| -> Instances {
        let placed = |n: f32| {
            let (age, aside) = (n / f32::from(count), Vec2::from_angle(2.4 * n) * (n * 0.755).fract().sqrt());
            let at = Vec3::new(aside.x, 0.0, aside.y) * (0.5 + age)
                + Vec3::new(1.5 * age * age, 0.2 + 3.4 * age, 0.0);
            row(Instance::at(at).euler([0.0, 0.0, n]).cell([0.25, 1.0, (4.0 * age).floor() / 4.0, 0.0]), age)
        };
        (0..count).map(|n| placed(n.into())).collect()
    };
    let smoke = rising(260, &|row, age| {
        row.size(0.6 + 1.2 * age).tint([0.1 + 0.1 * age; 3]).opacity(0.5 * (PI * age).sin())
    });
    let sparks = rising(900, &|row, age| {
        row.size(0.04 + 0.5 * (1.0 - age).powi(10)).tint([3.0, 1.0 - 0.8 * age, 0.12]).opacity(1.0 - age)
    });
    for (alpha_mode, rows) in [(AlphaMode::Blend, smoke), (AlphaMode::Add, sparks)] {
        let material = Material {
            alpha_mode,
            unlit: true,
            base_color_map: base_color_map.clone(),
            ..Material::default()
        };
        let set = add(&mut scene, Mesh::quad(), material, rows)?;
        scene.edit(set)?.facing(Facing::Camera);
    }
    Ok((scene, Camera::looking_at([0.5, 2.2, 6.0], [0.4, 1.7, 0.0])))
}

/// Tiles with a cell of an atlas, a region of a lightmap and a tint each.
pub fn lightmaps() -> Exhibit {
    let mut scene = Scene::new();
    scene.environment = Lighting::Night.into();
    let pattern = |cell: f32, at: Vec2| {
        let wave = [at.x, at.length(), at.abs().max_element(), at.x + at.y][cell as usize];
        Vec3::splat(if (wave * 9.0).sin() > 0.0 { 0.95 } else { 0.6 }).extend(1.0)
    };
    let pools = |_, at: Vec2| {
        let pool = |middle: Vec2| (1.0 - at.distance(middle)).max(0.0);
        (Vec3::new(1.0, 0.8, 0.5) * pool(Vec2::new(-0.4, 0.3))
            + Vec3::new(0.4, 0.6, 1.0) * pool(Vec2::new(0.5, -0.2)))
        .extend(1.0)
    };
    let material = Material {
        base_color_map: painted(4, pattern)?,
        lightmap: painted(1, pools)?,
        lightmap_strength: 2.0,
        ..Material::default()
    };
    let tile = |at: Vec3, n: f32| {
        let region = [0.125, 0.125, (at.x + 3.5) / 8.0, (at.z + 3.5) / 8.0];
        Instance::at(at)
            .size(0.94)
            .cell([0.25, 1.0, (4.0 * chance(n)).floor() / 4.0, 0.0])
            .region(region)
            .tint(hue(chance(n * n)) * 0.3 + 0.7)
    };
    add(&mut scene, Mesh::plane(), material, lattice(8, 1.0, tile))?;
    Ok((scene, Camera::looking_at([0.0, 6.0, 6.0], [0.0, 0.0, 0.6])))
}

/// Creases and silhouettes, a clip box, lines and points.
pub fn edges() -> Exhibit {
    let mut scene = stage(Lighting::Overcast, 40.0)?;
    scene.environment.sun = Some(Sun { intensity: 1.0, ..Sun::default() });
    let glass = Material {
        alpha_mode: AlphaMode::Blend,
        base_color: Vec4::new(0.3, 0.6, 0.9, 0.3),
        ..Material::default()
    };
    for (mesh, material, x) in [
        (Mesh::cube(), Material::color([0.8; 3]), -2.4),
        (Mesh::cylinder(40), Material::color([0.9, 0.7, 0.3]), -0.8),
        (Mesh::sphere(48), Material::color([0.8, 0.3, 0.25]), 0.8),
        (Mesh::cube(), glass, 2.4),
    ] {
        let set = add(&mut scene, mesh, material, Instances::at([0.0, -1.5, -3.0].map(|z| [x, 0.51, z])))?;
        scene.edit(set)?.layers(2).edges(Edges { width: 2, ..Edges::default() })?;
    }
    scene
        .environment
        .clips
        .push(Clip::outside(Bounds::around(DVec3::new(0.0, 1.0, 0.5), DVec3::new(0.9, 0.5, 0.6))).layers(2));
    let positions = (0..=60u8)
        .map(f32::from)
        .map(|n| Vec3::new(n / 10.0 - 3.0, 0.05, 1.1 + 0.25 * (n / 3.0).sin()))
        .collect();
    let lines = (0..60).map(|n| [n, n + 1]).chain((0..=60).step_by(5).map(|n| [n, n])).collect();
    let ink = Material { point_size: 7.0, line_width: 2.0, ..Material::color([0.05, 0.1, 0.6]) };
    add(
        &mut scene,
        Mesh::new(MeshData { positions, lines, ..MeshData::default() })?,
        ink,
        Instance::default(),
    )?;
    Ok((scene, Camera::looking_at([1.5, 3.4, 4.6], [0.1, 0.0, -0.6])))
}

const TWIST: &str = "
fn vertex(vertex: Vertex, instance: Instance) -> Vertex {
    var moved = vertex;
    moved.position *= 1.0 + instance.data.x * sin(instance.uniforms[0].x * vertex.position.y + instance.data.y);
    moved.normal = vec3f();
    return moved;
}

fn surface(surface: Surface, instance: Instance) -> Surface {
    var slotted = surface;
    slotted.alpha = 0.8 + 0.5 * sin(50.0 * surface.uv.x + 12.0 * surface.local.y * instance.data.z);
    slotted.color *= 0.6 + 0.8 * surface.local.y;
    return slotted;
}";

/// One sphere, reshaped and slotted by each instance's data. The shadows follow.
pub fn hooks() -> Exhibit {
    let mut scene = stage(Lighting::Day, 40.0)?;
    let material = Material { alpha_mode: AlphaMode::Cutout(0.5), double_sided: true, ..Material::default() };
    let row = |at: Vec3, n| {
        Instance::at(at.with_y(0.7)).tint(hue(chance(n))).data([
            0.25 * chance(n * n),
            n,
            4.0 * chance(n + 3.0) - 2.0,
            0.0,
        ])
    };
    let set = add(&mut scene, Mesh::sphere(96), material, lattice(4, 1.6, row))?;
    scene.edit(set)?.hook(Hook::new(TWIST, 0.125)?).uniforms([[16.0, 0.0, 0.0, 0.0]])?;
    Ok((scene, Camera::looking_at([1.0, 3.2, 6.0], [0.0, 0.2, 0.6])))
}
