//! An SVG page: a title, a plot area with two axes, and a legend beside it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::colour::{Colour, GREY, INK, PAPER, RAMP};

const FONT: &str = "DejaVu Sans";
const FONT_SIZE: f64 = 12.0;
const TITLE_SIZE: f64 = 16.0;
const LINE: f64 = 20.0;
const MARGIN: f64 = 18.0;

/// Pixels right of and below the plot area's top left corner.
pub type Point = (f64, f64);
/// A label, and its distance from the axis's left or top end.
pub type Tick = (f64, String);

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Canvas {
    size: Point,
    body: String,
    /// The room that the axes and the legend have taken, beyond the plot area.
    left: f64,
    right: f64,
    legend_bottom: f64,
}

/// About how wide `text` is. The viewer chooses the font, so this errs on the wide side.
pub fn width(text: &str) -> f64 {
    text.chars().map(|c| if c.is_ascii() { 0.64 } else { 1.0 }).sum::<f64>() * FONT_SIZE
}

/// `text` with its middle left out if it is longer than `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= most {
        return text.into();
    }
    characters[..most / 2].iter().chain(&['…']).chain(&characters[characters.len() - most / 2..]).collect()
}

/// Text as XML character data, which cannot hold control characters even as references.
fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
pub fn round_step(least: f64) -> u64 {
    let steps = (0..19).flat_map(|zeros| [1, 2, 5].map(|digit| digit * 10u64.pow(zeros)));
    steps.into_iter().find(|&step| step as f64 >= least).unwrap_or(u64::MAX)
}

/// Round values from `first` to `last`, at least `gap` pixels apart when one unit is `unit` pixels.
pub fn round_values(first: u64, last: u64, unit: f64, gap: f64) -> impl Iterator<Item = u64> {
    let step = round_step(gap / unit);
    (first.div_ceil(step)..=last / step).map(move |count| count * step)
}

impl Canvas {
    pub fn new(size: Point) -> Self {
        Self { size, body: String::new(), left: 0.0, right: 0.0, legend_bottom: 0.0 }
    }

    fn add(&mut self, element: &str) {
        self.body.extend([element, "\n"]);
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: Colour) {
        self.add(&format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        ));
    }

    pub fn dot(&mut self, (x, y): Point, radius: f64, fill: Colour) {
        self.add(&format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{fill}"/>"#));
    }

    fn shape(&mut self, tag: &str, points: &[Point], style: &str) {
        let points = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).join(" ");
        self.add(&format!(r#"<{tag} points="{points}" {style}/>"#));
    }

    pub fn line(&mut self, points: &[Point], colour: Colour, width: f64) {
        self.shape("polyline", points, &format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#));
    }

    pub fn dashes(&mut self, points: &[Point]) {
        self.shape("polyline", points, &format!(r#"fill="none" stroke="{GREY}" stroke-dasharray="4 3""#));
    }

    pub fn area(&mut self, points: &[Point], fill: Colour) {
        self.shape("polygon", points, &format!(r#"fill="{fill}""#));
    }

    /// Fills the plot area with rows of `columns` blocks, top row first, as one path for each colour.
    pub fn blocks(&mut self, colours: &[Option<Colour>], columns: usize) {
        let mut paths = BTreeMap::<Colour, String>::new();
        for (y, row) in colours.chunks(columns).enumerate() {
            let mut x = 0;
            for (length, colour) in row.iter().dedup_with_count() {
                if let Some(colour) = colour {
                    *paths.entry(*colour).or_default() += &format!("M{x} {y}.5h{length}");
                }
                x += length;
            }
        }
        let across = self.size.0 / columns as f64;
        let down = self.size.1 / (colours.len() / columns) as f64;
        self.add(&format!(
            r#"<g transform="scale({across} {down})" shape-rendering="crispEdges" fill="none">"#
        ));
        for (colour, path) in paths {
            self.add(&format!(r#"<path stroke="{colour}" d="{path}"/>"#));
        }
        self.add("</g>");
    }

    /// Writes `text`, centred on the height of `at`.
    pub fn text(&mut self, (x, y): Point, anchor: Anchor, colour: Colour, text: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let y = y + 0.36 * FONT_SIZE;
        let text = escaped(text);
        self.add(&format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{colour}">{text}</text>"#
        ));
    }

    pub fn bottom_axis(&mut self, name: &str, ticks: impl IntoIterator<Item = Tick>) {
        let (right, y) = self.size;
        self.line(&[(0.0, y), (right, y)], GREY, 1.0);
        for (x, label) in ticks {
            self.line(&[(x, y), (x, y + 4.0)], GREY, 1.0);
            self.text((x, y + 14.0), Anchor::Middle, INK, &label);
        }
        self.text((right / 2.0, y + 36.0), Anchor::Middle, INK, &shortened(name, 50));
    }

    pub fn left_axis(&mut self, name: &str, ticks: impl IntoIterator<Item = Tick>) {
        self.line(&[(0.0, 0.0), (0.0, self.size.1)], GREY, 1.0);
        for (y, label) in ticks {
            self.line(&[(-4.0, y), (0.0, y)], GREY, 1.0);
            self.text((-8.0, y), Anchor::End, INK, &label);
            self.left = self.left.max(width(&label));
        }
        self.left += 32.0;
        self.add(r#"<g transform="rotate(-90)">"#);
        self.text((-self.size.1 / 2.0, 6.0 - self.left), Anchor::Middle, INK, &shortened(name, 30));
        self.add("</g>");
    }

    /// Takes the next `height` pixels of the legend, and gives their top left corner.
    fn legend_room(&mut self, (width, height): Point) -> Point {
        const GAP: f64 = 30.0;
        self.right = self.right.max(GAP + width);
        self.legend_bottom += height;
        (self.size.0 + GAP, self.legend_bottom - height)
    }

    /// Adds a colour and its meaning to the legend.
    pub fn key(&mut self, colour: Colour, meaning: &str) {
        let (x, y) = self.legend_room((LINE + width(meaning), LINE));
        self.rectangle((x, y), (14.0, 14.0), GREY);
        self.rectangle((x + 0.5, y + 0.5), (13.0, 13.0), colour);
        self.text((x + LINE, y + 7.0), Anchor::Start, INK, meaning);
    }

    /// Adds a line of text to the legend.
    pub fn remark(&mut self, remark: &str) {
        let (x, y) = self.legend_room((width(remark), LINE));
        self.text((x, y + 7.0), Anchor::Start, GREY, remark);
    }

    /// Adds the scale of a heat map to the legend.
    pub fn heat_scale(&mut self, largest: u64) {
        const HEIGHT: f64 = 160.0;
        let (x, y) = self.legend_room((LINE + width(&largest.to_string()), HEIGHT + LINE));
        let y = y + 6.0;
        let offset = |place| place as f64 / (RAMP.len() - 1) as f64;
        let stop = |(place, colour)| format!(r#"<stop offset="{}" stop-color="{colour}"/>"#, offset(place));
        let stops = RAMP.iter().enumerate().map(stop).join("");
        self.add(&format!(r#"<linearGradient id="heat" x2="0" y1="1" y2="0">{stops}</linearGradient>"#));
        self.add(&format!(r#"<rect x="{x}" y="{y}" width="14" height="{HEIGHT}" fill="url(#heat)"/>"#));
        let unit = HEIGHT / largest.max(1) as f64;
        let between =
            round_values(1, largest, unit, 28.0).filter(|&value| (largest - value) as f64 * unit > 16.0);
        for value in between.chain([largest]) {
            self.text((x + LINE, y + HEIGHT - value as f64 * unit), Anchor::Start, INK, &value.to_string());
        }
    }

    pub fn finish(self, title: &str) -> String {
        let title = shortened(title, 80);
        let left = (MARGIN + self.left).ceil();
        let top = MARGIN + 2.0 * TITLE_SIZE;
        let across =
            (left + (self.size.0 + self.right).max(width(&title) * TITLE_SIZE / FONT_SIZE) + MARGIN).ceil();
        let down = (top + (self.size.1 + 42.0).max(self.legend_bottom) + MARGIN).ceil();
        let title = escaped(&title);
        let body = self.body;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{across}" height="{down}" viewBox="0 0 {across} {down}" font-family="{FONT}, Verdana, sans-serif" font-size="{FONT_SIZE}">
<title>{title}</title>
<rect width="100%" height="100%" fill="{PAPER}"/>
<g transform="translate({left} {top})">
<text y="-{MARGIN}" font-size="{TITLE_SIZE}" fill="{INK}">{title}</text>
{body}</g>
</svg>
"#
        )
    }
}
