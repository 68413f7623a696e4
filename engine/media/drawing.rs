//! Reads SVG files, and takes outlines from them.

use glam::DVec2;
use usvg::roxmltree::{Document, ParsingOptions};
use usvg::tiny_skia_path::{PathSegment, Point};
use usvg::{Group, ImageHrefResolver, Node, Options, Tree};

use crate::fault::did_you_mean;

/// How far a side may be from its curve, as a share of the shape's size.
const TOLERANCE: f64 = 2e-4;
const MOST_POINTS: usize = 100_000;
const MOST_NODES: u32 = 1_000_000;

fn broken(error: impl std::fmt::Display) -> String {
    format!("it is not a whole SVG file ({error})")
}

pub(super) fn document(bytes: &[u8]) -> Result<Document<'_>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "it is not in UTF-8; save it as that")?;
    // Illustrator writes a document type, with entities.
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MOST_NODES, ..Default::default() };
    Document::parse_with_options(text, options).map_err(broken)
}

/// With these, a drawing can name no other file.
pub(super) fn sealed_options() -> Options<'static> {
    let image_href_resolver = ImageHrefResolver {
        resolve_data: Box::new(|_, _, _| None),
        resolve_string: Box::new(|_, _| None),
    };
    Options { image_href_resolver, ..Options::default() }
}

pub(super) fn tree(document: &Document, options: &Options) -> Result<Tree, String> {
    Tree::from_xmltree(document, options).map_err(broken)
}

/// The shapes in a group, in the order of the file.
fn shapes<'a>(group: &'a Group, found: &mut Vec<&'a usvg::Path>) {
    for node in group.children() {
        match node {
            Node::Group(group) => shapes(group, found),
            Node::Path(path) => found.push(path),
            _ => {}
        }
    }
}

/// The points of a shape, or of the first in a group or in the file, and whether it is closed. They
/// are in the units of the `viewBox`, from its bottom left.
pub(crate) fn outline(bytes: &[u8], id: Option<&str>) -> Result<(Vec<DVec2>, bool), String> {
    let document = document(bytes)?;
    let (tree, mut found) = (tree(&document, &sealed_options())?, Vec::new());
    match id.map(|id| (id, tree.node_by_id(id))) {
        None => shapes(tree.root(), &mut found),
        Some((_, Some(Node::Group(group)))) => shapes(group, &mut found),
        Some((_, Some(Node::Path(path)))) => found.push(path),
        Some((id, _)) => {
            let ids = document.descendants().filter_map(|node| node.attribute("id"));
            let hint = did_you_mean(id, ids.filter(|other| *other != id).take(1000));
            return Err(format!("it draws no shape with the id '{id}'{hint}"));
        }
    }
    let shape = found.first().ok_or("it holds no shape there")?;
    let size = DVec2::new(tree.size().width().into(), tree.size().height().into());
    let own_size = view_box(&document).unwrap_or(size);
    let (scale, transform) = ((size / own_size).min_element(), shape.abs_transform());
    let place = |mut point: Point| {
        transform.map_point(&mut point);
        let from_middle = (DVec2::new(point.x.into(), point.y.into()) - size / 2.0) / scale;
        own_size / 2.0 + from_middle * DVec2::new(1.0, -1.0)
    };
    let extent = shape.abs_bounding_box().map_or(0.0, |it| it.width().max(it.height()));
    let tolerance = TOLERANCE * f64::from(extent) / scale;
    let lines = flatten(shape.data().segments(), place, tolerance)?;
    let extent = |(points, _): &(Vec<DVec2>, bool)| {
        let corner = |pick: fn(DVec2, DVec2) -> DVec2| points.iter().copied().fold(points[0], pick);
        corner(DVec2::max).distance(corner(DVec2::min))
    };
    // A shape with holes is several lines, of which the widest is its outside.
    let widest = lines.into_iter().max_by(|a, b| extent(a).total_cmp(&extent(b)));
    let (mut points, mut closed) = widest.ok_or("it holds no shape there")?;
    // The parser has seven digits, and its last may differ between systems.
    let grain = libm::exp10(5.0 - libm::log10(own_size.max_element()).ceil());
    points.iter_mut().for_each(|point| *point = (*point * grain).round() / grain + 0.0);
    points.dedup();
    if points.len() > 2 && points.first() == points.last() {
        closed = points.pop().is_some();
    }
    Ok((points, closed))
}

fn view_box(document: &Document) -> Option<DVec2> {
    let words = document.root_element().attribute("viewBox")?.split([',', ' ', '\t', '\n']);
    let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
    let &[_, _, width, height] = &numbers[..] else { return None };
    Some(DVec2::new(width, height)).filter(|size| size.is_finite() && size.min_element() > 0.0)
}

/// Each line of a path, and whether it is closed.
fn flatten(
    segments: impl Iterator<Item = PathSegment>,
    place: impl Fn(Point) -> DVec2,
    tolerance: f64,
) -> Result<Vec<(Vec<DVec2>, bool)>, String> {
    let (mut lines, mut count) = (Vec::<(Vec<DVec2>, bool)>::new(), 0);
    for segment in segments {
        if let PathSegment::MoveTo(start) = segment {
            lines.push((vec![place(start)], false));
        }
        let Some((points, closed)) = lines.last_mut() else { continue };
        let (a, before) = (points[points.len() - 1], points.len());
        match segment {
            PathSegment::MoveTo(_) => {}
            PathSegment::Close => *closed = true,
            PathSegment::LineTo(end) => points.push(place(end)),
            PathSegment::QuadTo(middle, end) => {
                let [middle, d] = [middle, end].map(&place);
                let [b, c] = [a, d].map(|end| end.lerp(middle, 2.0 / 3.0));
                points.extend(cubic([a, b, c, d], tolerance));
            }
            PathSegment::CubicTo(b, c, d) => {
                points.extend(cubic([a, place(b), place(c), place(d)], tolerance))
            }
        }
        count += points.len() - before;
        if count > MOST_POINTS {
            return Err("that shape is over the limit of 100,000 points".into());
        }
    }
    Ok(lines)
}

/// The points of a Bézier curve after its first. Wang's formula says how many keep within `tolerance`.
fn cubic([a, b, c, d]: [DVec2; 4], tolerance: f64) -> impl Iterator<Item = DVec2> {
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
    let steps = ((0.75 * bend / tolerance).sqrt().ceil() as u32).clamp(1, 1000);
    (1..=steps).map(move |step| {
        let t = f64::from(step) / f64::from(steps);
        let middle = b.lerp(c, t);
        a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
    })
}
