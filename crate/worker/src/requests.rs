//! One arm for each thing that the page can ask.

use emberlens_data::archive;
use emberlens_protocol::{Crop, Error, Reply, Request, Result, SourceInfo};
use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_studies::flame_state::{self, Model, Sample};
use emberlens_studies::speed;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, MessagePort};

use crate::files::File;
use crate::host::{WorkerHost, set_paused};
use crate::{blob, machine, media, pool};

fn read_samples(sources: &[SourceInfo], packs: &[Blob]) -> Result<Vec<Vec<Sample>>> {
    let read = |(source, pack): (&SourceInfo, &Blob)| {
        let length = source.frames.len() * SourceInfo::RECORD_BYTES;
        let records = blob::read_range(pack, 0, length as u64).ok().filter(|records| records.len() == length);
        Ok(Sample::read_records(&records.ok_or_else(|| Error::DamagedFile { file: source.name.clone() })?))
    };
    sources.iter().zip(packs).map(read).collect()
}

fn read_model(file: &Blob) -> Result<Model> {
    if file.size() as u64 > emberlens_protocol::limits::FILE_BYTES {
        return Err(Error::NotAModel);
    }
    Model::read(&blob::read_all(file).map_err(|_| Error::DamagedModel)?)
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
    Ok(match request {
        Request::ProvideWeights(network) => {
            machine::provide(network, blobs[0].clone());
            Reply::Done
        }
        Request::Inspect { ref name } => Reply::Inspection(file(name).inspect().await?),
        Request::Probe { ref name } => Reply::Probe(file(name).probe(returned).await?),
        Request::Sample { ref name, sampling, times } => media::sample(&file(name), sampling, times, returned).await?,
        Request::Simulate { seed, recording, sampling } => media::simulate(seed, recording, sampling, returned).await?,
        Request::Run(order) => {
            let samples = read_samples(&order.sources, &blobs)?;
            Reply::Run(flame_state::run(&WorkerHost::new(id, ports).await?, *order, samples).await?)
        }
        Request::Help => {
            ports.into_iter().for_each(|port| spawn_local(pool::help(port)));
            Reply::Done
        }
        Request::Pause(paused) => {
            set_paused(paused);
            Reply::Done
        }
        Request::ReadModel => Reply::Report(Box::new(read_model(&blobs[0])?.report)),
        Request::Predict { sources } => {
            let (model, samples) = (read_model(&blobs[0])?, read_samples(&sources, &blobs[1..])?);
            Reply::Predictions(model.predict(&WorkerHost::new(id, ports).await?, &sources, samples).await)
        }
        Request::Generate { class, count } => {
            Reply::Pictures(read_model(&blobs[0])?.generate(&WorkerHost::new(id, ports).await?, &class, count).await?)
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
            let read = |(name, blob): (String, &Blob)| {
                blob::read_all(blob).map(|bytes| (name.clone(), bytes)).map_err(|_| Error::DamagedFile { file: name })
            };
            let files: Vec<_> = names.into_iter().zip(&blobs).map(read).collect::<Result<_>>()?;
            returned.push(blob::from_bytes(&archive::pack(files)));
            Reply::Done
        }
        Request::Time(test) => Reply::Timing(speed::time(&WorkerHost::new(id, ports).await?, test).await?),
    })
}
