//! A thermograph, drawn as in *Winning Ways*: temperature goes up, and values grow to the left.

use grundy_core::Player::{Left, Right};
use grundy_core::value::{Dyadic, Thermograph};

use super::canvas::{Canvas, Point, Tick, shortened, width};
use super::colour::{BLUE, INK, LOSS, PAPER, RULE, WIN};
use crate::failure::Failure;

const SIZE: Point = (560.0, 380.0);
/// The share of the height below the mast, and of the width between the stops, at most.
const FILL: f64 = 0.78;

/// The SVG. Both axes have one scale, so that walls lean at 45°.
pub fn thermograph(title: &str, graph: &Thermograph) -> Result<String, Failure> {
    let zero = Dyadic::from(0);
    let mean = graph.mean();
    let freezing = graph.temperature().max(&zero);
    let [left_stop, right_stop] = [Left, Right].map(|player| &graph.wall(player)[0].1);
    let height = freezing.to_f64();
    let spread = (left_stop - right_stop).to_f64();
    if *freezing > zero && !(1e-250..1e250).contains(&height) {
        return Err(Failure::unknown("the temperature is too extreme to draw"));
    }
    let unit = if *freezing > zero { FILL * (SIZE.1 / height).min(SIZE.0 / spread) } else { 0.0 };
    // Differences are taken exactly, so a narrow graph far from zero keeps its shape.
    let x = |value: &Dyadic| SIZE.0 / 2.0 + ((left_stop - value).to_f64() - spread / 2.0) * unit;
    let y = |temperature: &Dyadic| SIZE.1 - temperature.to_f64() * unit;
    let foot = (x(mean), y(freezing));
    let [left, right] = [Left, Right].map(|player| {
        graph.wall(player).iter().map(|(t, value)| (x(value), y(t))).chain([foot]).collect::<Vec<_>>()
    });

    let corners = || graph.wall(Left).iter().chain(graph.wall(Right));
    let values = [mean, left_stop, right_stop].into_iter().chain(corners().map(|(_, value)| value));
    let values = spaced(values.map(|value| (x(value), label(value))), |label| width(label) + 8.0);
    let temperatures = [freezing, &zero].into_iter().chain(corners().map(|(t, _)| t));
    let temperatures = spaced(temperatures.map(|t| (y(t), label(t))), |_| 16.0);

    let mut canvas = Canvas::new(SIZE);
    canvas.area(&left.iter().chain(right.iter().rev()).copied().collect::<Vec<_>>(), WIN.towards(PAPER, 0.4));
    for &(y, _) in &temperatures {
        canvas.line(&[(0.0, y), (SIZE.0, y)], RULE, 1.0);
    }
    canvas.dashes(&[foot, (foot.0, SIZE.1)]);
    for (wall, colour, name, stop) in [(left, BLUE, "Left", left_stop), (right, LOSS, "Right", right_stop)] {
        canvas.line(&wall, colour, 2.5);
        canvas.key(colour, &format!("{name} starts: stop {}", label(stop)));
    }
    canvas.line(&[foot, (foot.0, 8.0)], INK, 2.5);
    canvas.area(&[(foot.0, 0.0), (foot.0 - 5.0, 12.0), (foot.0 + 5.0, 12.0)], INK);
    canvas.dot(foot, 4.0, INK);
    canvas.key(INK, &format!("mast: mean {}", label(mean)));
    canvas.remark(&format!("temperature {}", label(graph.temperature())));
    canvas.bottom_axis("← value", values);
    canvas.left_axis("temperature", temperatures);
    Ok(canvas.finish(title))
}

fn label(number: &Dyadic) -> String {
    shortened(&number.to_string(), 16)
}

/// The ticks that do not run into an earlier one.
fn spaced(ticks: impl Iterator<Item = Tick>, room: impl Fn(&str) -> f64) -> Vec<Tick> {
    let mut kept: Vec<Tick> = Vec::new();
    for (place, label) in ticks {
        if kept.iter().all(|(other, text)| 2.0 * (place - other).abs() >= room(&label) + room(text)) {
            kept.push((place, label));
        }
    }
    kept
}
