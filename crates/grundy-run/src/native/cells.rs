//! `regions` and `shape` on sorted lists of squares, of any size.

type Square = [i64; 2];

/// The groups of squares that are joined side to side, by their least squares.
pub fn regions(squares: &[Square]) -> Vec<Vec<Square>> {
    let mut seen = vec![false; squares.len()];
    let mut regions = Vec::new();
    for first in 0..squares.len() {
        if std::mem::replace(&mut seen[first], true) {
            continue;
        }
        let mut region = vec![squares[first]];
        let mut next = 0;
        while let Some(&[x, y]) = region.get(next) {
            next += 1;
            for near in [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]] {
                if squares.binary_search(&near).is_ok_and(|index| !std::mem::replace(&mut seen[index], true))
                {
                    region.push(near);
                }
            }
        }
        region.sort_unstable();
        regions.push(region);
    }
    regions
}

/// The least of the mirror images that touch both axes, and of the quarter turns if asked.
pub fn shape(squares: &[Square], turns: bool) -> Vec<Square> {
    let bounds = [0, 1].map(|axis| {
        squares
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), square| (low.min(square[axis]), high.max(square[axis])))
    });
    let image = |symmetry: usize| {
        let along = |square: &Square, axis: usize| {
            if symmetry >> axis & 1 == 0 {
                square[axis] - bounds[axis].0
            } else {
                bounds[axis].1 - square[axis]
            }
        };
        let first = symmetry >> 2;
        let mut image: Vec<Square> =
            squares.iter().map(|square| [along(square, first), along(square, 1 - first)]).collect();
        image.sort_unstable();
        image
    };
    (0..if turns { 8 } else { 4 }).map(image).min().unwrap_or_default()
}
