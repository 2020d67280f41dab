//! Reads PLY, as text or binary: a mesh, or points if it has no faces.

use std::path::Path;

use glam::{DVec3, Vec2};
use throng_scene::{ColorSpace, Material, MeshData};

use crate::{
    Document,
    error::{Fault, Result, Within, fail, printable},
    files::{Access, folder_of},
    limits::MOST_COLUMNS,
    scalar::{Kind, Scalar},
    texture,
};

struct Property {
    name: String,
    scalar: Scalar,
    /// For a list, the type of its length.
    length: Option<Scalar>,
    /// For a list, one after another, with where each ends.
    values: Vec<f64>,
    ends: Vec<usize>,
}

struct Element {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

#[derive(Default)]
struct File {
    is_text: bool,
    is_big_endian: bool,
    texture: Option<String>,
    elements: Vec<Element>,
}

pub(crate) fn read(access: &Access, path: &Path) -> Result<Document> {
    let bytes = access.read(path)?;
    let (mut file, mut body) = File::header(bytes.trim_prefix("\u{feff}".as_bytes()))?;
    for element in &mut file.elements {
        element.read(&mut body, file.is_text)?;
    }
    let (positions, data) = file.mesh()?;
    let plain = if data.colors.is_empty() && file.texture.is_none() { 0.8 } else { 1.0 };
    // Scans are open, and wound either way.
    let mut material = Material { double_sided: true, ..Material::color([plain; 3]) };
    let mut warnings = Vec::new();
    if let Some(name) = file.texture.as_ref().filter(|_| !data.uvs[0].is_empty()) {
        match access
            .read_beside(folder_of(path), name)
            .and_then(|bytes| texture::decode(access, &bytes, name, ColorSpace::Srgb))
        {
            Ok(texture) => material.base_color_map = Some(texture.into()),
            Err(Fault(cause)) => warnings.push(printable(&format!("a texture is left out: {cause}"))),
        }
    }
    Ok(Document { warnings, ..Document::of_mesh(&positions, data, material)? })
}

impl File {
    /// Also returns what follows it.
    fn header(bytes: &[u8]) -> Result<(Self, &[u8])> {
        if !bytes.starts_with(b"ply") {
            fail!("this is not a PLY file");
        }
        let (mut file, mut rest) = (Self::default(), bytes);
        for (line, number) in bytes.split_inclusive(|&byte| byte == b'\n').zip(1..MOST_COLUMNS) {
            rest = &rest[line.len()..];
            let line = String::from_utf8_lossy(line);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["end_header"] => return Ok((file, rest)),
                ref words => file.take(words).within(format_args!("line {number}"))?,
            }
        }
        fail!("its header has no end within {MOST_COLUMNS} lines")
    }

    fn take(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            ["format", format @ ("ascii" | "binary_little_endian" | "binary_big_endian"), _] => {
                (self.is_text, self.is_big_endian) = (format == "ascii", format == "binary_big_endian");
            }
            ["comment", "TextureFile", ref name @ ..] => self.texture = Some(name.join(" ")),
            ["element", name, count] => self.elements.push(Element {
                name: name.into(),
                count: count.parse()?,
                properties: Vec::new(),
            }),
            ["property", ref types @ .., name] if matches!(types, [_] | ["list", _, _]) => {
                let (scalar, length) = (
                    self.scalar(types[types.len() - 1])?,
                    types.get(1).map(|name| self.scalar(name)).transpose()?,
                );
                let Some(element) = self.elements.last_mut() else {
                    fail!("a property comes before any element")
                };
                element.properties.push(Property {
                    name: name.to_lowercase(),
                    scalar,
                    length,
                    values: Vec::new(),
                    ends: Vec::new(),
                });
            }
            ["format" | "element" | "property", ..] => fail!("{:?} cannot be read", words.join(" ")),
            _ => {}
        }
        Ok(())
    }

    fn scalar(&self, name: &str) -> Result<Scalar> {
        let (kind, bytes) = match name {
            "char" | "int8" => (Kind::Signed, 1),
            "uchar" | "uint8" => (Kind::Unsigned, 1),
            "short" | "int16" => (Kind::Signed, 2),
            "ushort" | "uint16" => (Kind::Unsigned, 2),
            "int" | "int32" => (Kind::Signed, 4),
            "uint" | "uint32" => (Kind::Unsigned, 4),
            "float" | "float32" => (Kind::Float, 4),
            "double" | "float64" => (Kind::Float, 8),
            _ => fail!("{name:?} is not a type"),
        };
        Ok(Scalar { kind, bytes, is_big_endian: self.is_big_endian })
    }

    fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.name == name && element.count > 0)
    }

    fn mesh(&self) -> Result<(Vec<DVec3>, MeshData)> {
        let Some((vertices, positions)) =
            self.element("vertex").and_then(|own| Some((own, own.rows(&[["x", "y", "z"]])?)))
        else {
            fail!("it has no vertices with x, y and z");
        };
        let normals = vertices.rows(&[["nx", "ny", "nz"]]).unwrap_or_default();
        let uvs = vertices.rows(&[["s", "t"], ["u", "v"], ["texture_u", "texture_v"]]).unwrap_or_default();
        let mut positions: Vec<DVec3> = positions.into_iter().map(DVec3::from).collect();
        let mut data = MeshData {
            normals: normals
                .into_iter()
                .map(|normal| DVec3::from(normal).normalize_or_zero().as_vec3())
                .collect(),
            uvs: [uvs.into_iter().map(flipped).collect(), Vec::new()],
            colors: vertices.colors().unwrap_or_default(),
            ..MeshData::default()
        };
        let Some(faces) = self.element("face") else {
            if self.element("tristrips").is_some() {
                fail!("its faces are triangle strips, which Throng does not read");
            }
            data.lines = (0..positions.len() as u32).map(|vertex| [vertex; 2]).collect();
            return Ok((positions, data));
        };
        let Some(list) = faces.list(&["vertex_indices", "vertex_index"]) else {
            fail!("its faces have no vertex_indices")
        };
        let mut corners: Vec<usize> = list.values.iter().map(|&vertex| vertex as usize).collect();
        if let Some(bad) =
            list.values.iter().find(|&&vertex| !(0.0..positions.len() as f64).contains(&vertex))
        {
            fail!("a face names the vertex {bad}, and there are {}", positions.len());
        }
        let ranges =
            || std::iter::once(&0).chain(&list.ends).zip(&list.ends).map(|(&start, &end)| start..end);
        let (colors, uvs) =
            (faces.colors(), faces.list(&["texcoord"]).filter(|uvs| uvs.values.len() == 2 * corners.len()));
        // What faces have of their own needs a vertex for each corner.
        if colors.is_some() || uvs.is_some() {
            fn spread<T: Copy>(values: &mut Vec<T>, corners: &[usize]) {
                *values = corners.iter().filter_map(|&vertex| values.get(vertex).copied()).collect();
            }
            spread(&mut positions, &corners);
            spread(&mut data.normals, &corners);
            spread(&mut data.uvs[0], &corners);
            spread(&mut data.colors, &corners);
            corners = (0..corners.len()).collect();
        }
        if let Some(colors) = colors.filter(|_| data.colors.is_empty()) {
            data.colors = ranges().zip(colors).flat_map(|(face, color)| face.map(move |_| color)).collect();
        }
        if let Some(uvs) = uvs {
            data.uvs[0] = uvs.values.as_chunks().0.iter().copied().map(flipped).collect();
        }
        let faces = ranges().map(|face| &corners[face]);
        data.triangles = faces
            .flat_map(|face| {
                face.windows(2).skip(1).map(|pair| [face[0], pair[0], pair[1]].map(|at| at as u32))
            })
            .collect();
        Ok((positions, data))
    }
}

/// PLY's v points up.
fn flipped([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
}

impl Element {
    /// Nothing is allocated for a count that the bytes do not bear out.
    fn read(&mut self, body: &mut &[u8], is_text: bool) -> Result<()> {
        let mut next = |scalar: Scalar| -> Result<f64> {
            if is_text {
                *body = body.trim_ascii_start();
            }
            let length = if is_text {
                body.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()
            } else {
                scalar.bytes
            };
            match body.split_off(..length).filter(|word| !word.is_empty()) {
                None => fail!("the file is truncated"),
                Some(word) if is_text => fast_float2::parse(word).or_else(|_| {
                    fail!("{:?} is not a number", String::from_utf8_lossy(&word[..length.min(40)]))
                }),
                Some(word) => Ok(scalar.read(word)),
            }
        };
        for row in 0..if self.properties.is_empty() { 0 } else { self.count } {
            let read = self.properties.iter_mut().try_for_each(|property| -> Result<()> {
                for _ in 0..property.length.map_or(Ok(1.0), &mut next)? as usize {
                    property.values.push(next(property.scalar)?);
                }
                property.ends.extend(property.length.map(|_| property.values.len()));
                Ok(())
            });
            read.within(format_args!("{} {row} of {}", self.name, self.count))?;
        }
        Ok(())
    }

    fn list(&self, names: &[&str]) -> Option<&Property> {
        self.properties.iter().find(|own| own.length.is_some() && names.contains(&own.name.as_str()))
    }

    /// The first whole group of properties.
    fn group<const N: usize>(&self, groups: &[[&str; N]]) -> Option<Vec<&Property>> {
        let find = |name: &&str| self.properties.iter().find(|own| own.name == *name && own.length.is_none());
        groups.iter().find_map(|names| names.iter().map(find).collect())
    }

    fn rows<const N: usize>(&self, groups: &[[&str; N]]) -> Option<Vec<[f64; N]>> {
        let group = self.group(groups)?;
        Some((0..self.count).map(|row| std::array::from_fn(|at| group[at].values[row])).collect())
    }

    fn colors(&self) -> Option<Vec<[f32; 4]>> {
        const NAMES: [[&str; 3]; 3] =
            [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];
        let (scalar, rows) = (self.group(&NAMES)?[0].scalar, self.rows(&NAMES)?);
        let greatest = rows.as_flattened().iter().copied().fold(0.0, f64::max);
        // Whole numbers are never shares.
        let linear =
            crate::color::decoder(if let Kind::Float = scalar.kind { greatest } else { greatest.max(255.0) });
        Some(rows.into_iter().map(|color| linear(color.into()).extend(1.0).into()).collect())
    }
}
