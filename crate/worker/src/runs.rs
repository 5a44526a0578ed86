//! Leads a run or a benchmark, or helps another worker with one.

use emberlens_protocol::request::runs::{AnyRequest, Benchmark, Help, Run, SetPaused, TrainingData};
use emberlens_protocol::{Result, RunResult, Timing};
use emberlens_studies::{Material, run, speed};
use wasm_bindgen_futures::spawn_local;

use crate::dispatch::{Answer, Caller, Handler};
use crate::host::{WorkerHost, set_paused};
use crate::{hot_spot, packs, pool, tables};

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Run(request) => request.answer(caller),
        AnyRequest::Benchmark(request) => request.answer(caller),
        AnyRequest::Help(request) => request.answer(caller),
        AnyRequest::SetPaused(request) => request.answer(caller),
    }
}

impl Handler for Run {
    async fn handle(self, caller: Caller) -> Result<RunResult> {
        let Self { setup, data, helpers } = self;
        match data {
            TrainingData::Samples { packs, tables } => {
                let (sources, samples) = packs::read(packs)?;
                let material = Material { samples, tables: tables::parse_all(&tables)? };
                let order = setup.into_order(sources, tables.into_iter().map(|table| table.info).collect());
                run(&WorkerHost::new(caller, helpers).await?, order, material).await
            }
            TrainingData::Spot(data) => hot_spot::run(&WorkerHost::new(caller, helpers).await?, setup, data).await,
        }
    }
}

impl Handler for Benchmark {
    async fn handle(self, caller: Caller) -> Result<Timing> {
        speed::time(&WorkerHost::new(caller, self.helpers).await?, self.test).await
    }
}

impl Handler for Help {
    async fn handle(self, _: Caller) -> Result<()> {
        spawn_local(pool::help(self.leader));
        Ok(())
    }
}

impl Handler for SetPaused {
    async fn handle(self, _: Caller) -> Result<()> {
        set_paused(self.0);
        Ok(())
    }
}
