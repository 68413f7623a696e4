//! Polygons cut into triangles, once for as long as their points are in use.

use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::piece::distinct;

/// Cutting a tangled outline takes quadratic time, so a longer one is thinned to this many points.
const MAX_POINTS: usize = 20_000;

pub(super) struct Mesh {
    /// Anticlockwise.
    pub outline: Vec<Vec2>,
    indices: Vec<u32>,
    /// Area over perimeter: half the thickness of a long slab.
    pub girth: f32,
}

impl Mesh {
    fn new(points: &[Vec2]) -> Self {
        let mut outline = distinct(points, true);
        if outline.len() > MAX_POINTS {
            outline = outline.iter().copied().step_by(outline.len().div_ceil(MAX_POINTS)).collect();
        }
        let sides = || {
            outline
                .iter()
                .zip(outline.iter().cycle().skip(1))
                .map(|(a, b)| (a.as_dvec2(), b.as_dvec2()))
        };
        let area = sides().map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 2.0;
        let perimeter: f64 = sides().map(|(a, b)| a.distance(b)).sum();
        if area < 0.0 {
            outline.reverse();
        }
        let mut indices = Vec::new();
        earcut::Earcut::new().earcut(
            outline.iter().map(|point| point.as_dvec2().to_array()),
            &[],
            &mut indices,
        );
        Self { outline, indices, girth: (area.abs() / perimeter.max(f64::MIN_POSITIVE)) as f32 }
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec2; 3]> {
        self.indices
            .as_chunks()
            .0
            .iter()
            .map(|corners: &[u32; 3]| corners.map(|i| self.outline[i as usize]))
    }
}

/// Meshes by the address of their points. Each entry holds its points, so no address is reused.
#[derive(Default)]
pub(super) struct Meshes {
    by_address: FxHashMap<usize, (Arc<[Vec2]>, Mesh)>,
    sweep_at: usize,
}

impl Meshes {
    pub fn get(&mut self, points: &Arc<[Vec2]>) -> &Mesh {
        // Sweeping only after the map has doubled keeps the cost per polygon constant.
        if self.by_address.len() >= self.sweep_at {
            self.by_address.retain(|_, (points, _)| Arc::strong_count(points) > 1);
            self.sweep_at = 2 * self.by_address.len() + 8;
        }
        &self
            .by_address
            .entry(points.as_ptr().addr())
            .or_insert_with(|| (points.clone(), Mesh::new(points)))
            .1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(list: &[[f32; 2]]) -> Vec<Vec2> {
        list.iter().copied().map(Vec2::from).collect()
    }

    #[test]
    fn a_concave_polygon_is_covered_once_in_either_winding() {
        let mut ell = points(&[
            [0., 0.],
            [2., 0.],
            [2., 1.],
            [1., 1.],
            [1., 1.],
            [1., 2.],
            [0., 2.],
            [0., 0.],
        ]);
        for _ in 0..2 {
            let mesh = Mesh::new(&ell);
            assert_eq!(
                mesh.triangles().map(|[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum::<f32>(),
                3.0
            );
            assert_eq!(mesh.outline.len(), 6);
            ell.reverse();
        }
    }

    #[test]
    fn degenerate_polygons_have_no_triangles() {
        for list in [
            &[][..],
            &[[1., 1.]; 4],
            &[[0., 0.], [1., 1.], [2., 2.]],
            &[[0., 0.], [f32::NAN, 1.], [2., 0.]],
        ] {
            let mesh = Mesh::new(&points(list));
            assert_eq!((mesh.triangles().count(), mesh.girth), (0, 0.0));
        }
    }

    #[test]
    fn meshes_of_dropped_polygons_are_forgotten() {
        let mut meshes = Meshes::default();
        for _ in 0..1000 {
            meshes.get(&points(&[[0., 0.], [1., 0.], [0., 1.]]).into());
        }
        assert!(meshes.by_address.len() <= 8);
    }
}
