//! The file that `--plot` names.

use std::path::{Path, PathBuf};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::failure::Failure;
use crate::files::Overwrite;

/// Pixels of a PNG to one of the SVG, for sharp text on dense screens.
const ZOOM: f32 = 2.0;

/// A place for a picture, checked before the work begins.
pub struct Plot {
    path: PathBuf,
    png: bool,
    overwrite: Overwrite,
}

impl Plot {
    pub fn new(path: &Path, overwrite: Overwrite) -> Result<Self, Failure> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "svg" && extension != "png" {
            let failure =
                Failure::bad(format!("cannot tell what kind of picture {} should be", path.display()));
            return Err(failure.help("end its name with .svg or .png"));
        }
        overwrite.check_file(path)?;
        Ok(Self { path: path.to_owned(), png: extension == "png", overwrite })
    }

    pub fn write(&self, svg: &str) -> Result<(), Failure> {
        if !self.png {
            return self.overwrite.write(&self.path, svg);
        }
        let png = render(svg)?.encode_png().map_err(undrawable)?;
        self.overwrite.write(&self.path, png)
    }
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
