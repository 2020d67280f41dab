//! Reads Wavefront OBJ with its MTL files.

mod material;
pub(crate) mod statements;

use std::{collections::HashMap, path::Path};

use glam::{DVec3, Vec2, Vec3};
use material::Library;
use statements::{numbers, words};
use throng_scene::{Bounds, Mesh, MeshData, Model, Part};

use crate::{
    Document,
    document::origin_for,
    error::{Result, fail},
    files::{Access, folder_of},
};

/// The numbers of a position, of texture coordinates and of a normal.
type Corner = (usize, Option<usize>, Option<usize>);

#[derive(Default)]
struct Object {
    /// With their sRGB colours.
    positions: Vec<(DVec3, Option<Vec3>)>,
    /// The greatest number of all colours, which shows whether they are bytes.
    brightest: f32,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Each material's name and triangles, and which is in use.
    groups: Vec<(String, Vec<[Corner; 3]>)>,
    group: usize,
}

pub(crate) fn read(access: &Access, path: &Path) -> Result<Document> {
    let mut library = Library::new(access, folder_of(path));
    let mut object = Object { groups: vec![Default::default()], ..Object::default() };
    statements::each(&access.read(path)?, |keyword, rest| {
        match keyword {
            "mtllib" => library.read(rest),
            "l" | "p" => library.warn("points and lines are not drawn"),
            _ => object.take(keyword, rest)?,
        }
        Ok(())
    })?;
    object.groups.retain(|(_, triangles)| !triangles.is_empty());
    if object.groups.is_empty() {
        fail!("there are no faces in it");
    }
    let origin = origin_for(&Bounds::of(object.positions.iter().map(|&(at, _)| at)));
    let part = |(name, triangles): &(String, Vec<_>)| {
        Ok(Part { mesh: object.mesh(triangles, origin)?, material: library.material(name) })
    };
    let model = Model::from_parts(object.groups.iter().map(part).collect::<Result<Vec<_>>>()?)?;
    Ok(Document { warnings: library.into_warnings(), ..Document::of_model(model, origin)? })
}

impl Object {
    fn take(&mut self, keyword: &str, rest: &str) -> Result<()> {
        match keyword {
            "v" => {
                let [Some(x), Some(y), Some(z), r, g, b] = numbers(rest) else {
                    fail!("a vertex needs three numbers, not {rest:?}")
                };
                let color = r.zip(g).zip(b).map(|((r, g), b)| DVec3::new(r, g, b).as_vec3());
                self.brightest = self.brightest.max(color.map_or_default(Vec3::max_element));
                self.positions.push((DVec3::new(x, y, z), color));
            }
            // Exporters write NaN where they know no better. A normal of zero is derived from its face.
            "vt" => self.uvs.push(numbers(rest).map(|value| value.unwrap_or(0.0) as f32).into()),
            "vn" => self.normals.push(numbers(rest).map(|value| value.unwrap_or(0.0) as f32).into()),
            "usemtl" => {
                self.group =
                    self.groups.iter().position(|(name, _)| name == rest).unwrap_or(self.groups.len());
                self.groups.extend((self.group == self.groups.len()).then(|| (rest.into(), Vec::new())));
            }
            "f" => {
                let corners = words(rest).map(|word| self.corner(word)).collect::<Result<Vec<_>>>()?;
                self.groups[self.group]
                    .1
                    .extend(corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]]));
            }
            _ => {}
        }
        Ok(())
    }

    /// Numbers count from 1, or back from the latest.
    fn corner(&self, word: &str) -> Result<Corner> {
        let mut numbers = word.split('/');
        let mut next = |count: usize| match numbers
            .next()
            .filter(|number| !number.is_empty() && count > 0)
            .map(str::parse::<isize>)
        {
            None => Ok(None),
            Some(Ok(number)) if (1..=count).contains(&number.unsigned_abs()) => {
                Ok(Some(if number > 0 { number.unsigned_abs() - 1 } else { count - number.unsigned_abs() }))
            }
            _ => fail!("the corner {word:?} names what has not been given"),
        };
        let Some(position) = next(self.positions.len())? else {
            fail!("the corner {word:?} names no vertex")
        };
        Ok((position, next(self.uvs.len())?, next(self.normals.len())?))
    }

    fn mesh(&self, triangles: &[[Corner; 3]], origin: DVec3) -> Result<Mesh> {
        /// Empty if no corner has a value.
        fn column<T: Copy>(corners: &[Corner], absent: T, value: impl Fn(&Corner) -> Option<T>) -> Vec<T> {
            let is_used = corners.iter().any(|corner| value(corner).is_some());
            corners.iter().take_while(|_| is_used).map(|corner| value(corner).unwrap_or(absent)).collect()
        }
        let (mut corners, mut known) = (Vec::new(), HashMap::new());
        let mut number = |corner: Corner| {
            *known.entry(corner).or_insert_with(|| {
                corners.push(corner);
                corners.len() as u32 - 1
            })
        };
        let triangles = triangles.iter().map(|triangle| triangle.map(&mut number)).collect();
        // OBJ's v points up.
        let uvs = column(&corners, Vec2::ZERO, |corner| {
            corner.1.map(|at| self.uvs[at].with_y(1.0 - self.uvs[at].y))
        });
        let linear =
            |color: Vec3| crate::color::decoder(self.brightest.into())(color.as_dvec3()).extend(1.0).into();
        Ok(Mesh::new(MeshData {
            positions: corners.iter().map(|corner| (self.positions[corner.0].0 - origin).as_vec3()).collect(),
            triangles,
            normals: column(&corners, Vec3::ZERO, |corner| corner.2.map(|at| self.normals[at])),
            uvs: [uvs, Vec::new()],
            colors: column(&corners, [1.0; 4], |corner| self.positions[corner.0].1.map(linear)),
            ..MeshData::default()
        })?)
    }
}
