use super::colour::{Colour, INK, LOSS};
use super::png::render;
use super::{Axis, Cell, Chart, Period};

fn axis(name: &str, end: u64) -> Axis {
    Axis { name: name.into(), values: 0..end }
}

fn text(chart: &Chart<'_>, styled: bool) -> String {
    let mut text = Vec::new();
    chart.print(&mut text, styled, None).unwrap();
    String::from_utf8(text).unwrap()
}

fn pixels(svg: &str, colour: Colour) -> usize {
    let picture = render(svg).unwrap();
    picture.pixels().iter().filter(|pixel| [pixel.red(), pixel.green(), pixel.blue()] == colour.0).count()
}

fn diagonal(row: u64, column: u64) -> Option<Cell> {
    Some(if row == column { Cell::Loss } else { Cell::Win })
}

#[test]
fn a_grid_is_the_same_text_with_colour_and_without() {
    let cell =
        |row, column| [Some(Cell::Loss), Some(Cell::Win), Some(Cell::Draw), None][(row + column) as usize];
    let chart = Chart::grid("", axis("a", 2), axis("b", 3), &cell);
    let table = "a/b  0 1 2\n  0  L W D\n  1  W D -\n";
    let legend = "W: first player wins; L: second player wins; D: draw; -: not a legal input\n";
    assert_eq!(text(&chart, false), format!("{table}{legend}"));
    let styled = text(&chart, true);
    assert!(styled.contains("\x1b[48;5;"));
    assert!(anstream::adapter::strip_str(&styled).to_string().starts_with(table));
}

#[test]
fn a_row_is_folded_at_its_period() {
    let period = Period { start: 0, length: 7, proved: true };
    let chart = Chart::row("", axis("n", 42), Some(period), &|n| Some(Cell::Nimber(n % 7)));
    let text = text(&chart, false);
    let lines: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().skip(1).collect()).collect();
    assert!(lines[1].len().is_multiple_of(7) && lines[1] == lines[2], "{text}");
}

#[test]
fn a_period_that_is_only_seen_says_so() {
    for cell in [Cell::Nimber(1), Cell::Win] {
        let period = Period { start: 2, length: 3, proved: false };
        let svg = Chart::row("", axis("n", 30), Some(period), &|_| Some(cell)).svg();
        assert!(svg.contains("period 3 from 2 (seen, not proved)"));
    }
}

#[test]
fn users_text_stays_text() {
    let hostile = "</text><script>&\"\0\u{ffff}é";
    let svg = Chart::grid(hostile, axis(hostile, 2), axis(hostile, 2), &diagonal).svg();
    assert!(!svg.contains("<script") && svg.contains("&lt;script&gt;&amp;"));
    assert!(render(&svg).is_ok());
}

#[test]
fn text_is_drawn_with_the_built_in_font() {
    let ink = |title| pixels(&Chart::grid(title, axis("a", 2), axis("b", 2), &diagonal).svg(), INK);
    assert!(ink("Wythoff's game") > ink("") + 100);
}

#[test]
fn a_thin_line_of_losses_shows_in_a_large_grid_whose_file_stays_small() {
    let svg = Chart::grid("", axis("a", 2000), axis("b", 2000), &diagonal).svg();
    assert!(svg.len() < 50_000);
    assert!(svg.matches(".5h1M").count() > 300);
}

#[test]
fn a_long_sequence_makes_a_small_file() {
    let svg = Chart::row("", axis("n", 1_000_000), None, &|n| Some(Cell::Nimber(n % 1009))).svg();
    assert!(svg.len() < 100_000 && pixels(&svg, LOSS) > 2000);
}

#[test]
fn empty_and_extreme_tables_can_be_drawn() {
    for (end, cell) in
        itertools::iproduct!([0, 1], [None, Some(Cell::Nimber(0)), Some(Cell::Nimber(u64::MAX))])
    {
        let in_row = |_| cell;
        let in_grid = |_, _| cell;
        let period = Some(Period { start: u64::MAX, length: 0, proved: false });
        for chart in [
            Chart::row("", axis("n", end), period, &in_row),
            Chart::grid("", axis("a", end), axis("b", end), &in_grid),
        ] {
            let svg = chart.svg();
            assert!(!svg.contains("NaN") && !svg.contains("inf") && render(&svg).is_ok(), "{svg}");
            assert!(text(&chart, false).contains("second player wins"));
        }
    }
}
