//! Reads Wavefront OBJ with its MTL files.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
};

use glam::{DVec3, Vec2, Vec3};
use throng_scene::{
    AlphaMode, Bounds, ColorSpace, Material, Mesh, MeshData, Model, Part, Texture, TextureMap,
};

use crate::{
    Document,
    error::{Fault, Result, Within, fail, printable},
    files::{decode_texture, folder_of, read_beside, read_file},
};

/// A mesh that lies farther out than this many metres is moved to the origin, and its set takes the offset.
const FAR: f64 = 16_384.0;

pub(crate) fn read(path: &Path) -> Result<Document> {
    let reader =
        Reader { folder: folder_of(path), warnings: RefCell::default(), textures: RefCell::default() };
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let text = text_of(&read_file(path)?)?;
    let (objects, materials) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |name| reader.library(name))?;
    let materials = materials.within("its material library")?;
    if objects.iter().all(|object| object.mesh.indices.is_empty()) {
        fail!("there are no faces in it");
    }

    let points = objects.iter().flat_map(|object| object.mesh.positions.as_chunks().0);
    let middle = Bounds::of(points.map(|&point| DVec3::from(point))).center().round();
    let origin = if middle.abs().max_element() > FAR { middle } else { DVec3::ZERO };
    let mut by_material: BTreeMap<Option<usize>, Vec<&tobj::Mesh>> = BTreeMap::new();
    for mesh in objects.iter().map(|object| &object.mesh).filter(|mesh| !mesh.indices.is_empty()) {
        by_material.entry(mesh.material_id).or_default().push(mesh);
    }
    let part = |(number, meshes): (Option<usize>, Vec<&tobj::Mesh>)| {
        let material =
            number.map_or_else(|| Material::color([0.8; 3]), |number| reader.material(&materials[number]));
        Ok(Part { mesh: Mesh::new(joined(&meshes, origin)?)?, material })
    };
    let model = Model::from_parts(by_material.into_iter().map(part).collect::<Result<Vec<_>>>()?)?;
    Document::of_model(model, origin, reader.warnings.into_inner().into_iter().collect())
}

/// Comments and names are in whatever encoding the exporter's system had.
fn text_of(bytes: &[u8]) -> Result<String> {
    if bytes.contains(&0) {
        fail!("this is not text in UTF-8");
    }
    let text = String::from_utf8_lossy(bytes);
    let lines =
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let plain = |line: &str| line.split(" #").next().unwrap_or_default().trim().replace('\t', " ") + "\n";
    Ok(lines.lines().map(plain).collect())
}

/// One mesh of all the faces that share a material.
fn joined(meshes: &[&tobj::Mesh], origin: DVec3) -> Result<MeshData> {
    fn cell<const N: usize>(values: &[f64], at: Option<u32>) -> Option<[f64; N]> {
        values.as_chunks().0.get(at? as usize).copied()
    }
    let mut data = MeshData::default();
    for mesh in meshes {
        let mut numbers = HashMap::new();
        let mut vertex = |corner: usize| {
            let [position, uv, normal] = [&mesh.indices, &mesh.texcoord_indices, &mesh.normal_indices]
                .map(|indices| indices.get(corner).copied());
            let Some(point) = cell::<3>(&mesh.positions, position) else {
                fail!("a face names a vertex past the last")
            };
            Ok(*numbers.entry((position, uv, normal)).or_insert_with(|| {
                data.positions.push((DVec3::from(point) - origin).as_vec3());
                data.normals.push(
                    cell(&mesh.normals, normal).map_or(Vec3::ZERO, |normal| DVec3::from(normal).as_vec3()),
                );
                data.uvs[0].push(
                    cell(&mesh.texcoords, uv)
                        .map_or(Vec2::ZERO, |[u, v]| Vec2::new(u as f32, 1.0 - v as f32)),
                );
                data.colors.push(cell(&mesh.vertex_color, position).map_or([1.0; 4], linear_color));
                data.positions.len() as u32 - 1
            }))
        };
        let corners = (0..mesh.indices.len()).map(&mut vertex).collect::<Result<Vec<u32>>>()?;
        data.triangles.extend(corners.as_chunks::<3>().0);
    }
    let lack = |values: fn(&tobj::Mesh) -> &Vec<f64>| meshes.iter().all(|mesh| values(mesh).is_empty());
    data.normals.retain(|_| !lack(|mesh| &mesh.normals));
    data.uvs[0].retain(|_| !lack(|mesh| &mesh.texcoords));
    data.colors.retain(|_| !lack(|mesh| &mesh.vertex_color));
    Ok(data)
}

/// Vertex colours are sRGB, from 0 to 1 or in bytes.
fn linear_color(color: [f64; 3]) -> [f32; 4] {
    let scale = if color.iter().any(|&value| value > 1.5) { 1.0 } else { 255.0 };
    let [r, g, b] = color.map(|value| (value * scale).round() as u8);
    ColorSpace::Srgb.decode([r, g, b, 255]).into()
}

struct Reader<'a> {
    folder: &'a Path,
    warnings: RefCell<BTreeSet<String>>,
    textures: RefCell<HashMap<(String, ColorSpace), Option<Texture>>>,
}

impl Reader<'_> {
    /// OBJ files often travel without what they name, so that is a warning.
    fn or_warn<T>(&self, outcome: Result<T>, what: &str) -> Option<T> {
        let warn = |Fault(cause)| self.warnings.borrow_mut().insert(printable(&format!("{what}: {cause}")));
        outcome.map_err(warn).ok()
    }

    /// Exporters write paths on their own disk, so a file that is not where it is said to be is sought by its name.
    fn fetch(&self, name: &str) -> Result<Vec<u8>> {
        let name = name.trim_matches('"');
        read_beside(self.folder, name).or_else(|fault| {
            read_beside(self.folder, name.rsplit(['/', '\\']).next().unwrap_or(name)).or(Err(fault))
        })
    }

    fn library(&self, name: &Path) -> tobj::MTLLoadResult {
        let read =
            || Ok(tobj::load_mtl_buf(&mut text_of(&self.fetch(&name.to_string_lossy())?)?.as_bytes())?);
        Ok(self.or_warn(read(), "a material library is left out").unwrap_or_default())
    }

    /// `statement` is the file's name, after any options.
    fn map(&self, statement: Option<&String>, space: ColorSpace) -> Option<TextureMap> {
        let (mut name, mut offset, mut scale) = (statement?.as_str(), Vec2::ZERO, Vec2::ONE);
        while let Some((option, rest)) = name.strip_prefix('-').and_then(|rest| rest.split_once(' ')) {
            let mut values = Vec::new();
            name = rest.trim_start();
            // Every option has one value, and may have more numbers.
            while let Some((value, rest)) =
                name.split_once(' ').filter(|(value, _)| values.is_empty() || value.parse::<f32>().is_ok())
            {
                values.push(value.parse::<f32>().ok());
                name = rest.trim_start();
            }
            let pair =
                |absent| Vec2::from([0, 1].map(|at| values.get(at).copied().flatten().unwrap_or(absent)));
            (offset, scale) = (
                if option == "o" { pair(0.0) } else { offset },
                if option == "s" { pair(1.0) } else { scale },
            );
        }
        let read = || {
            self.or_warn(
                self.fetch(name).and_then(|bytes| decode_texture(&bytes, name, space).within(name)),
                "a texture is left out",
            )
        };
        let texture = self.textures.borrow_mut().entry((name.into(), space)).or_insert_with(read).clone()?;
        // OBJ's v points up.
        let transform = glam::Affine2::from_scale_angle_translation(
            scale,
            0.0,
            Vec2::new(offset.x, 1.0 - scale.y - offset.y),
        );
        Some(TextureMap { transform, ..texture.into() })
    }

    fn material(&self, source: &tobj::Material) -> Material {
        let color = |color: [f64; 3]| DVec3::from(color).as_vec3().max(Vec3::ZERO);
        let share =
            |key: &str| source.unknown_param.get(key)?.parse::<f32>().ok().map(|value| value.clamp(0.0, 1.0));
        let colors = self.map(source.diffuse_texture.as_ref(), ColorSpace::Srgb);
        let mask = self.map(source.dissolve_texture.as_ref(), ColorSpace::Srgb);
        let is_cutout = mask.is_some() || colors.as_ref().is_some_and(|map| map.texture.least_alpha() < 0.5);
        if source.dissolve.is_some_and(|opacity| opacity < 1.0) && !is_cutout {
            self.warnings.borrow_mut().insert("translucent materials are drawn opaque".into());
        }
        // A bump map holds heights, unless it is a picture of normals, whose blue is high and whose red is middling.
        let bumps =
            self.map(source.unknown_param.get("norm").or(source.normal_texture.as_ref()), ColorSpace::Linear);
        let emissive_map = self.map(source.unknown_param.get("map_Ke"), ColorSpace::Srgb);
        Material {
            // Exporters disagree on whether Kd multiplies its map, and those that replace it write any grey.
            base_color: source.diffuse.filter(|_| colors.is_none()).map_or(Vec3::ONE, color).extend(1.0),
            // Blender writes 1000 · (1 − roughness)².
            roughness: share("Pr")
                .or(source.shininess.map(|ns| 1.0 - (ns as f32 / 1000.0).clamp(0.0, 1.0).sqrt()))
                .unwrap_or(0.8),
            metallic: share("Pm").unwrap_or(0.0),
            emissive: source.emissive.map_or(Vec3::splat(emissive_map.is_some().into()), color),
            alpha_mode: if is_cutout { AlphaMode::Cutout(0.5) } else { AlphaMode::Opaque },
            double_sided: is_cutout,
            base_color_map: mask.and_then(|mask| masked(colors.as_ref(), &mask)).or(colors),
            normal_map: bumps.filter(|map| map.texture.mean().z - map.texture.mean().x > 0.2),
            emissive_map,
            ..Material::default()
        }
    }
}

/// The colours, or white, with a mask's alpha or else its grey as their alpha.
fn masked(colors: Option<&TextureMap>, mask: &TextureMap) -> Option<TextureMap> {
    let map = colors.unwrap_or(mask);
    let ([width, height], channel) =
        (map.texture.size(), if mask.texture.least_alpha() < 1.0 { 3 } else { 0 });
    let [mask_width, mask_height] = mask.texture.size();
    let picture =
        image::ImageBuffer::<image::Rgba<u8>, _>::from_raw(mask_width, mask_height, mask.texture.pixels())?;
    let fitted = image::imageops::resize(&picture, width, height, image::imageops::FilterType::Triangle);
    let pixels =
        map.texture.pixels().as_chunks().0.iter().zip(fitted.pixels()).flat_map(|(&[r, g, b, _], alpha)| {
            if colors.is_some() { [r, g, b, alpha[channel]] } else { [255, 255, 255, alpha[channel]] }
        });
    Some(TextureMap {
        texture: Texture::new([width, height], ColorSpace::Srgb, pixels.collect()).ok()?,
        ..map.clone()
    })
}
