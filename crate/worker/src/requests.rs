//! One arm for each thing that the page can ask.

use std::io::{Read, Seek};

use emberlens_data::archive;
use emberlens_protocol::{Crop, Error, Reply, Request, Result, SourceInfo, Study, limits};
use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_studies::flame_state::{Model, Sample, propose};
use emberlens_studies::{Material, export_onnx, read_report, run, speed};
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, MessagePort};

use crate::blob::BlobReader;
use crate::files::File;
use crate::host::{WorkerHost, set_paused};
use crate::{blob, emission_risk, heat, hot_spot, machine, media, pool, soft_sensor, tables};

pub fn read_samples(sources: &[SourceInfo], packs: &[Blob]) -> Result<Vec<Vec<Sample>>> {
    let mut reader = BlobReader::joining(packs);
    let read = |(source, pack): (&SourceInfo, &Blob)| {
        let mut records = vec![0; source.frames.len() * SourceInfo::RECORD_BYTES];
        let thumbnails = pack.size() as i64 - records.len() as i64;
        let outcome = reader.read_exact(&mut records).and_then(|()| reader.seek_relative(thumbnails));
        outcome.ok().filter(|()| thumbnails >= 0).ok_or_else(|| Error::DamagedFile { file: source.name.clone() })?;
        Ok(Sample::read_records(&records))
    };
    sources.iter().zip(packs).map(read).collect()
}

pub fn model_bytes(file: &Blob) -> Result<Vec<u8>> {
    if file.size() as u64 > limits::MODEL_BYTES {
        return Err(Error::FileTooLarge { file: "The model".into(), limit: limits::MODEL_BYTES });
    }
    // Only a file that was picked from a drive has a name, and only such a file can leave.
    let name = || js_sys::Reflect::get(file, &"name".into()).ok()?.as_string();
    blob::read_all(file).map_err(|_| name().map_or(Error::DamagedModel, |file| Error::FileMoved { file }))
}

/// Blobs for the page are added to `returned`.
pub async fn answer(
    id: u32,
    request: Request,
    blobs: Vec<Blob>,
    ports: Vec<MessagePort>,
    returned: &mut Vec<Blob>,
) -> Result<Reply> {
    let file = |name| File { name, blob: &blobs[0] };
    let model = || Model::read(&model_bytes(&blobs[0])?);
    Ok(match request {
        Request::ProvideWeights(network) => {
            machine::provide(network, blobs[0].clone());
            Reply::Done
        }
        Request::Inspect { ref name, reading } => Reply::Inspection(file(name).inspect(&reading).await?),
        Request::Survey { tables, recipe } => {
            Reply::Survey(Box::new(tables::survey(tables::read_all(&tables, &blobs)?, &recipe)?))
        }
        Request::Suggest { name, with_pictures } => Reply::Study(tables::suggest(&name, &blobs[0], with_pictures)?),
        Request::Probe { ref name, as_labels } => Reply::Probe(file(name).probe(as_labels, returned).await?),
        Request::Sample { ref name, sampling, times } => media::sample(&file(name), sampling, times, returned).await?,
        Request::Simulate { seed, recording, sampling } => media::simulate(seed, recording, sampling, returned).await?,
        Request::Run(order) if order.recipe.study == Study::HotSpot => {
            Reply::Run(hot_spot::run(&WorkerHost::new(id, ports).await?, *order, &blobs).await?)
        }
        Request::Run(order) => {
            let samples = read_samples(&order.sources, &blobs)?;
            let tables = tables::read_all(&order.tables, &blobs[order.sources.len()..])?;
            Reply::Run(run(&WorkerHost::new(id, ports).await?, *order, Material { samples, tables }).await?)
        }
        Request::Help => {
            ports.into_iter().for_each(|port| spawn_local(pool::help(port)));
            Reply::Done
        }
        Request::Pause(paused) => {
            set_paused(paused);
            Reply::Done
        }
        Request::ReadModel => Reply::Report(read_report(&model_bytes(&blobs[0])?)?),
        Request::Onnx => {
            let mobilenet = blobs.get(1).and_then(|weights| blob::read_all(weights).ok()).unwrap_or_default();
            returned.push(blob::from_bytes(&export_onnx(&model_bytes(&blobs[0])?, &mobilenet)?));
            Reply::Done
        }
        Request::Predict { sources } => {
            let (model, samples) = (model()?, read_samples(&sources, &blobs[1..])?);
            Reply::Predictions(model.predict(&WorkerHost::new(id, ports).await?, &sources, samples).await)
        }
        Request::Propose { sources } => {
            let samples = Vec::from_iter(read_samples(&sources, &blobs)?.into_iter().flatten());
            Reply::Proposals(propose(&sources, &samples)?)
        }
        Request::Heat { source, frame, class } => {
            Reply::Heat(heat::heat(model()?, *source, &blobs[1], frame as usize, class as usize).await?)
        }
        Request::Generate { class, count } => {
            Reply::Pictures(model()?.generate(&WorkerHost::new(id, ports).await?, &class, count).await?)
        }
        Request::Describe { ref name, network } => {
            let rgb = file(name).image(0)?.square(Crop::WHOLE, network.side());
            let features = machine::with(Some(network)).await?.features(network, &rgb).await;
            Reply::Features(bytemuck::cast_slice(&features).to_vec().into())
        }
        Request::Distance { network, first, second } => {
            let [first, second] = [first, second]
                .map(|bytes| Matrix { columns: network.width(), values: bytemuck::pod_collect_to_vec(&bytes) });
            Reply::Distance { fid: fid(&first, &second), kid: kid(&first, &second) }
        }
        Request::Zip { names } => {
            let files = names.into_iter().zip(blobs.iter().map(|blob| blob.size() as u64));
            let mut target = blob::BlobWriter::default();
            archive::store(files, BlobReader::joining(&blobs), &mut target)?;
            returned.push(target.finish());
            Reply::Done
        }
        Request::OpenProject { ref name } => {
            returned.extend(file(name).project_entries()?);
            Reply::Done
        }
        Request::Risk(request) => emission_risk::answer(id, request, &blobs, returned).await?,
        Request::Sensor(request) => soft_sensor::answer(id, request, &blobs, returned).await?,
        Request::Spot(request) => hot_spot::answer(id, *request, &blobs, returned).await?,
        Request::Live(request) => crate::live::answer(id, request, &blobs, &ports, returned).await?,
        Request::Time(test) => Reply::Timing(speed::time(&WorkerHost::new(id, ports).await?, test).await?),
    })
}
