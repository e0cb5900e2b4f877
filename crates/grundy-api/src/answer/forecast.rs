//! Foresees that an input is out of the reach of search, from how the work grows on scaled-down copies of it.

use grundy_lang::Value;
use grundy_run::analyst::Analyst;
use grundy_run::{Error, effort};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::rule::samples;

/// Copies grow to the full size in this many stages.
const STAGES: u32 = 40;
const COPIES_A_STAGE: u32 = 3;
/// Growth is measured from the last stage that was this many times cheaper than the first that is too slow.
const CHEAPER: u64 = 100;
/// A forecast is rough, so it must be this many times what the time limit affords.
const MARGIN: u64 = 20;

/// Makes forecasts, and remembers the last, since one input may be asked about more than once.
#[derive(Default)]
pub struct Forecaster {
    /// Some inputs, and the steps that they will take if that could be told.
    last: Option<(Vec<Value>, Option<f64>)>,
}

impl Forecaster {
    /// True only if search would need far more than there is. It does not rule out a short win that comes early.
    pub fn is_out_of_reach(&mut self, analyst: &mut Analyst, inputs: &[Value]) -> Result<bool, Error> {
        let affordable = analyst.budget().affordable();
        let reach =
            affordable.map_or(u64::MAX, |steps| steps.saturating_mul(MARGIN)).min(effort::OUT_OF_REACH);
        Ok(self.steps(analyst, inputs)?.is_some_and(|steps| steps > reach as f64))
    }

    fn steps(&mut self, analyst: &mut Analyst, inputs: &[Value]) -> Result<Option<f64>, Error> {
        if let Some((known, steps)) = &self.last
            && known == inputs
        {
            return Ok(*steps);
        }
        // Tables that are already there would hide the growth.
        let mut fresh = Analyst::new(analyst.game().with_appended("")?);
        let steps = fresh.optional(4 * effort::FORECAST, |fresh| forecast(fresh, inputs))?.flatten();
        self.last = Some((inputs.to_vec(), steps));
        Ok(steps)
    }
}

/// The steps that `inputs` will take if work grows as a power of their size. Most games grow faster than that.
fn forecast(analyst: &mut Analyst, inputs: &[Value]) -> Result<Option<f64>, Error> {
    let budget = analyst.budget();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut last_cheap = 0;
    for stage in 1..STAGES {
        let mut dearest = 0;
        let mut any_solved = false;
        for _ in 0..COPIES_A_STAGE {
            let scale = f64::from(stage) / f64::from(STAGES);
            let copy = samples::scaled(analyst.game().contract(), inputs, scale, &mut random);
            let before = budget.work();
            let solved =
                samples::on_made_up(analyst, &copy, effort::FORECAST, |analyst| analyst.outcome(&copy))?;
            any_solved |= solved.is_some();
            dearest = dearest.max(budget.work() - before);
            if dearest >= effort::FORECAST {
                let growth = (CHEAPER as f64).powf(f64::from(STAGES - stage) / f64::from(stage - last_cheap));
                return Ok(Some(effort::FORECAST as f64 * growth));
            }
        }
        if any_solved && dearest <= effort::FORECAST / CHEAPER {
            last_cheap = stage;
        }
    }
    Ok(None)
}
