//! Leads a run or a benchmark, or helps another worker with one.

use emberlens_protocol::request::runs::{AnyRequest, Benchmark, Help, PreparedVideo, Run, SetPaused, TrainingData};
use emberlens_protocol::{Error, Result, RunResult, Timing};
use emberlens_studies::{Material, run, speed};
use wasm_bindgen_futures::spawn_local;

use crate::dispatch::{Answer, Caller, Handler};
use crate::host::{WorkerHost, set_paused};
use crate::models::model_bytes;
use crate::{blob, packs, pool, tables};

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
        let TrainingData { packs, videos, tables, initial_model } = self.data;
        let (mut sources, samples) = packs::read(packs)?;
        let mut material = Material { samples, tables: tables::parse_all(&tables)?, ..Material::default() };
        for PreparedVideo { info, blob } in videos {
            material.videos.push(blob::read_all(&blob).map_err(|_| Error::DamagedFile { file: info.name.clone() })?);
            sources.push(info);
        }
        material.initial_model = initial_model.as_ref().map(model_bytes).transpose()?.unwrap_or_default();
        let order = self.setup.into_order(sources, tables.into_iter().map(|table| table.info).collect());
        run(&WorkerHost::new(caller, self.helpers).await?, order, material).await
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
