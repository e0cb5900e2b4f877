//! SVG drawn as pixels.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::failure::Failure;

/// Pixels of a PNG to one of the SVG, for sharp text on dense screens.
const ZOOM: f32 = 2.0;

/// An SVG picture as the bytes of a PNG file.
pub fn png(svg: &str) -> Result<Vec<u8>, Failure> {
    render(svg)?.encode_png().map_err(undrawable)
}

fn undrawable(cause: impl ToString) -> Failure {
    Failure::unknown(format!("cannot draw the PNG: {}", cause.to_string())).help("write an .svg file instead")
}

pub(super) fn render(svg: &str) -> Result<Pixmap, Failure> {
    let mut options = Options::default();
    // The font is built in, since a server may have none. Those of the system add the scripts it lacks.
    options.fontdb_mut().load_font_data(dejavu::sans::regular().to_vec());
    if svg.chars().any(|c| c > '\u{52f}' && !"…←".contains(c)) {
        options.fontdb_mut().load_system_fonts();
    }
    let tree = Tree::from_str(svg, &options).map_err(undrawable)?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * ZOOM) as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| undrawable("it has no size"))?;
    resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
    Ok(pixmap)
}
