//! Games that slide along lines.

use super::*;

fn slide(rng: &mut ChaCha8Rng) -> String {
    let [p, q] = [(); 2].map(|()| rng.random_range(1..4));
    let spellings = [
        "yield from ((x, b) for x in range(a))".to_owned(),
        "for y in reversed(range(b)): yield a, y".to_owned(),
        format!("for x in range(a - {p}, -1, -{p}): yield x, b"),
        format!("for k in range(1, min(a // {p}, b // {q}) + 1): yield a - {p} * k, b - k * {q}"),
        format!("for k in range(1, a + b + 1):\n  if k <= a and k * {q} <= b: yield a - k, b - {q} * k"),
        "if a or b:\n  for k in range(min(a, b)): yield a - k - 1, b - k - 1".to_owned(),
        "k = 1\n while k <= min(a, b):\n  yield a - k, b - k\n  k += 1".to_owned(),
    ];
    one_of(rng, &spellings)
}

fn game(rng: &mut ChaCha8Rng, settings: &str, last: &str) -> Twins {
    let slides = (0..rng.random_range(1..4)).map(|_| slide(rng)).join("\n ");
    Twins::new(&format!("{settings}\ndef moves(a, b):\n {slides}\n {last}"))
}

#[test]
fn slides_get_line_bitsets_however_they_are_spelled() {
    let mut rng = seeded(10);
    for _ in 0..25 {
        let mut twins = game(&mut rng, "", "pass");
        assert_eq!(twins.agree_on_table(14, rng.random()), Some("line bitsets"), "{}", twins.code);
        for _ in 0..6 {
            let point = |_| ints(&[(); 2].map(|()| rng.random_range(0..15)));
            let parts = [0, 1].map(point);
            assert!(twins.agree_on(&parts[..rng.random_range(1..3)]).is_some());
        }
    }
}

#[test]
fn a_move_may_swap_the_numbers_only_if_the_lines_are_symmetric() {
    let mut rng = seeded(12);
    for round in 0..16 {
        let [p, q] = [(); 2].map(|()| rng.random_range(1..4));
        let mirrored = if round % 2 == 0 { format!(", ({q}, {p})") } else { String::new() };
        let left = one_of(&mut rng, &["sorted((x, y))", "y, x", "max(x, y), min(x, y)"]);
        let mut twins = Twins::new(&format!(
            "def moves(a, b):\n for p, q in (1, 0), (0, 1), ({p}, {q}){mirrored}:\n  x, y = a - p, b - q\n  \
             while x >= 0 and y >= 0:\n   yield {left}\n   x, y = x - p, y - q"
        ));
        let is_taken = twins.agree_on_table(11, true) == Some("line bitsets");
        assert_eq!(is_taken, p == q || round % 2 == 0, "{}", twins.code);
        twins.agree_on(&[ints(&[13, 6])]);
    }
}

#[test]
fn near_misses_do_not_get_line_bitsets() {
    let extras = [
        ("", "if a >= 1 and b >= 5: yield a - 1, b - 5"),
        ("", "if a == 61 and b: yield a - 1, b - 1 - a % 2"),
        ("", "for k in range(1, min(a, b // 5, 2) + 1): yield a - k, b - 5 * k"),
        ("", "for k in range(2, min(a, b // 5) + 1): yield a - k, b - 5 * k"),
        ("", "for k in range(1, min(a, b // 5)): yield a - k, b - 5 * k"),
        ("", "if a % 2:\n  for k in range(1, min(a, b // 5) + 1): yield a - k, b - 5 * k"),
        ("", "for k in range(1, min(a, b) + 1): yield a - k, b - k + 1"),
        ("", "for k in range(1, a + 1): yield a - k, b + k"),
        ("", "for x in range(a): yield b // 2, x"),
        ("MISERE = True", "pass"),
        ("def ending(a, b): return WIN if a == b else None", "pass"),
    ];
    let mut rng = seeded(11);
    for (settings, extra) in extras {
        let mut twins = game(&mut rng, settings, extra);
        assert_ne!(twins.agree_on_table(12, false), Some("line bitsets"), "{}", twins.code);
        assert_ne!(twins.agree_on(&[ints(&[9, 12])]), Some("line bitsets"), "{}", twins.code);
    }
}
