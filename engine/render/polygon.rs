//! Polygons cut into triangles, with a bound on the work that one frame spends on them.

use glam::Vec2;
use lyon_tessellation::math::point;
use lyon_tessellation::path::Polygon;
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillTessellator, FillVertex, GeometryBuilder,
    GeometryBuilderError, VertexId,
};

use super::piece::distinct;

/// In sides that a sweep passes at a corner or a crossing: about a second's worth.
const WORK_PER_FRAME: usize = 300_000_000;
/// What a corner costs besides.
const PER_CORNER: usize = 50;
/// Shorter sides would fall between the points that the shader snaps corners to.
const MAX_POINTS: usize = 20_000;
const MAX_CROSSINGS: usize = 50_000;
/// An outline so short is cut whatever work is left.
const SHORT: usize = 8;

pub(super) struct Mesh {
    /// Anticlockwise.
    pub outline: Vec<Vec2>,
    /// They cover what is solid by the even-odd rule, as in the physics.
    pub triangles: Vec<[Vec2; 3]>,
    /// Area over perimeter: half the thickness of a long slab.
    pub girth: f32,
}

#[derive(Default)]
pub(super) struct Cutter {
    tessellator: FillTessellator,
    work: usize,
}

impl Cutter {
    pub fn begin_frame(&mut self) {
        self.work = 0;
    }

    /// An outline too tangled for the work that is left is thinned out.
    pub fn mesh(&mut self, points: &[Vec2]) -> Mesh {
        let mut outline = distinct(points, true);
        if outline.len() > MAX_POINTS {
            outline = thinned(&outline, outline.len().div_ceil(MAX_POINTS));
        }
        let triangles = loop {
            match self.cut(&outline) {
                None if outline.len() > SHORT => {
                    outline = thinned(&outline, (outline.len() / SHORT).clamp(2, 4));
                }
                triangles => break triangles.unwrap_or_default(),
            }
        };
        let sides = || sides(&outline).map(|(a, b)| (a.as_dvec2(), b.as_dvec2()));
        let area = sides().map(|(a, b)| a.perp_dot(b)).sum::<f64>() / 2.0;
        let perimeter: f64 = sides().map(|(a, b)| a.distance(b)).sum();
        if area < 0.0 {
            outline.reverse();
        }
        Mesh { outline, triangles, girth: (area.abs() / perimeter.max(f64::MIN_POSITIVE)) as f32 }
    }

    fn cut(&mut self, outline: &[Vec2]) -> Option<Vec<[Vec2; 3]>> {
        let size = outline.iter().fold(0.0, |size, point| point.abs().max_element().max(size));
        if outline.len() < 3 || size < 1e-30 {
            return Some(Vec::new());
        }
        // No one outline takes over half of what is left.
        let each = PER_CORNER + breadth(outline);
        let affordable = WORK_PER_FRAME.saturating_sub(self.work) / 2 / each;
        let most_corners = affordable.min(outline.len() + MAX_CROSSINGS).max(SHORT * SHORT);
        if most_corners < outline.len() {
            return None;
        }
        // The tessellator's thresholds are absolute. A power of two changes no digit.
        let scale = (10.0 - size.log2().round()).exp2();
        let scaled: Vec<_> = outline.iter().map(|at| point(at.x * scale, at.y * scale)).collect();
        let mut sink = Sink { scale, most_corners, corners: Vec::new(), triangles: Vec::new() };
        let polygon = Polygon { points: &scaled, closed: true };
        // Some 16 units in the last place, which it needs to tell where sides meet.
        let options = FillOptions::even_odd().with_tolerance(2e-3);
        let result = self.tessellator.tessellate_polygon(polygon, &options, &mut sink);
        self.work += each * sink.corners.len().max(outline.len());
        result.ok().map(|()| sink.triangles)
    }
}

fn thinned(outline: &[Vec2], stride: usize) -> Vec<Vec2> {
    outline.iter().copied().step_by(stride).collect()
}

fn sides(outline: &[Vec2]) -> impl Iterator<Item = (Vec2, Vec2)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// How many sides a level line through a corner meets, on average.
fn breadth(outline: &[Vec2]) -> usize {
    let mut heights: Vec<_> = outline.iter().map(|point| point.y).collect();
    heights.sort_unstable_by(f32::total_cmp);
    let passed = |(a, b): (Vec2, Vec2)| {
        let below = |y: f32| heights.partition_point(|&height| height <= y);
        below(a.y).abs_diff(below(b.y))
    };
    sides(outline).map(passed).sum::<usize>() / outline.len()
}

/// Takes the tessellator's triangles, and stops it at too many crossings.
struct Sink {
    scale: f32,
    most_corners: usize,
    corners: Vec<Vec2>,
    triangles: Vec<[Vec2; 3]>,
}

impl GeometryBuilder for Sink {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        if let [Some(&a), Some(&b), Some(&c)] = [a, b, c].map(|id| self.corners.get(id.to_usize()))
        {
            self.triangles.push([a, b, c]);
        }
    }
}

impl FillGeometryBuilder for Sink {
    fn add_fill_vertex(&mut self, vertex: FillVertex) -> Result<VertexId, GeometryBuilderError> {
        if self.corners.len() >= self.most_corners {
            return Err(GeometryBuilderError::TooManyVertices);
        }
        self.corners.push(Vec2::from(vertex.position().to_array()) / self.scale);
        Ok(VertexId::from_usize(self.corners.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn mesh(list: &[[f32; 2]]) -> Mesh {
        Cutter::default().mesh(&list.iter().copied().map(Vec2::from).collect::<Vec<_>>())
    }

    fn area(mesh: &Mesh) -> f32 {
        mesh.triangles.iter().map(|&[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum()
    }

    #[test]
    fn a_concave_polygon_is_covered_once_in_either_winding() {
        let mut ell =
            [[0., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 1.], [1., 2.], [0., 2.], [0., 0.]];
        for _ in 0..2 {
            assert_eq!((area(&mesh(&ell)), mesh(&ell).outline.len()), (3.0, 6));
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
            assert_eq!((area(&mesh(list)), mesh(list).girth), (0.0, 0.0));
        }
    }

    #[test]
    fn only_a_tangled_outline_is_thinned() {
        let ring = |turn: f32| (0..20_000).map(move |i| Vec2::from_angle(turn * i as f32));
        let mut cutter = Cutter::default();
        let round = cutter.mesh(&ring(std::f32::consts::TAU / 20_000.0).collect::<Vec<_>>());
        assert!(
            round.outline.len() == 20_000 && (area(&round) - std::f32::consts::PI).abs() < 1e-3
        );
        for _ in 0..20 {
            let star = cutter.mesh(&ring(2.9).collect::<Vec<_>>());
            assert!(star.outline.len() < 2000 && area(&star) > 0.0);
        }
        assert!(cutter.work <= WORK_PER_FRAME + 20 * (SHORT * SHORT).pow(2) * 2);
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        /// Corners on a coarse grid meet and line up in every way. Those of a tangle that miss each
        /// other by only a rounding error can confuse the tessellator, so such corners go round in order.
        #[test]
        fn what_is_covered_is_what_the_even_odd_rule_holds(
            mut corners in prop::collection::vec(([0..6u8, 0..6u8], [-1..2i8, -1..2i8]), 3..24),
            hair in prop::sample::select(vec![0.0, 2e-7, 1e-5, 0.3]),
            scale in prop::sample::select(vec![1e-12, 0.37, 1e14]),
        ) {
            if hair > 0.0 && hair < 0.1 {
                let angle = |[x, y]: [u8; 2]| (f32::from(y) - 2.53).atan2(f32::from(x) - 2.41);
                corners.sort_by(|a, b| angle(a.0).total_cmp(&angle(b.0)));
                corners.dedup_by_key(|corner| corner.0);
            }
            let place = |&(cell, off): &([u8; 2], [i8; 2])| {
                (Vec2::from(cell.map(f32::from)) + Vec2::from(off.map(f32::from)) * hair) * scale
            };
            let outline: Vec<_> = corners.iter().map(place).collect();
            let mesh = Cutter::default().mesh(&outline);
            let holds = |outline: &[Vec2], at: Vec2| {
                let sides = sides(outline).map(|(a, b)| (a / scale, b / scale));
                let crossed = sides.filter(|&(a, b)| {
                    (a.y > at.y) != (b.y > at.y) && ((b - a).perp_dot(at - a) > 0.0) == (b.y > a.y)
                });
                crossed.count() % 2 == 1
            };
            let samples = (0..25).map(|i| Vec2::new((i % 5) as f32 + 0.4137, (i / 5) as f32 + 0.7291));
            let covers = |at| mesh.triangles.iter().filter(|corners| holds(&corners[..], at)).count();
            let wrong = samples.filter(|&at| covers(at) != usize::from(holds(&outline, at))).count();
            prop_assert_eq!(wrong, 0);
        }
    }
}
