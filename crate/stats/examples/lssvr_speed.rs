//! Tunes an LSSVR on every core, for `tests/bench/sensor_peer.py`. Reads `[problem, new rows]` as JSON from standard
//! input, and writes `[seconds, predictions]`.

use futures::executor::block_on;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use emberlens_stats::Matrix;
use emberlens_stats::regression::tuning::{self, SearchBudget, TrialRunner};
use emberlens_stats::regression::{CrossValidated, Lssvr, Problem, Trial};

struct Threads(usize);

impl TrialRunner for Threads {
    async fn run(&self, trials: Vec<Trial>) -> Vec<CrossValidated<Lssvr>> {
        let waiting = Mutex::new(trials.into_iter());
        let next = || waiting.lock().expect("no trial panics").next();
        thread::scope(|scope| {
            let work = || Vec::from_iter(std::iter::from_fn(next).map(Trial::run));
            let threads = Vec::from_iter((0..self.0).map(|_| scope.spawn(work)));
            threads.into_iter().flat_map(|thread| thread.join().expect("no trial panics")).collect()
        })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (problem, new_rows): (Problem, Matrix) = serde_json::from_reader(std::io::stdin().lock())?;
    let (bench, start) = (Threads(thread::available_parallelism()?.get()), Instant::now());
    let tuning = async {
        let found = tuning::search(&bench, &problem, SearchBudget::TABLE).await;
        tuning::finish(&bench, &problem, found, SearchBudget::TABLE).await
    };
    let tuned = block_on(tuning);
    Ok(serde_json::to_writer(std::io::stdout(), &(start.elapsed().as_secs_f64(), tuned.model.predict(&new_rows)))?)
}
