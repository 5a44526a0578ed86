//! A run from its splits to its model, and the stability study.

use emberlens_protocol::sensor::{self, Comparison, Ensemble, Method};
use emberlens_protocol::{Event, Result, Stage};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream, try_join};

use super::SensorStudy;
use super::candidates::{PAST, work};
use super::dataset::summary;
use super::features::{FeatureExtractor, Visible};
use super::fitting::{Fit, Fitting};
use super::frames::Frames;
use super::gallery::Layout;
use super::lags::Lags;
use super::model::Model;
use super::testing::FoldResult;
use crate::health::Purpose;
use crate::progress::Work;
use crate::thinned;

const PREPARING: Work = Work { stage: Stage::Prepare, count: 1, cost: 100.0 };
const TESTING: Work = Work { stage: Stage::Fit, count: 1, cost: 500.0 };
const STABILITY_SEEDS: u32 = 4;
const STABILITY_EPOCHS: [u32; 8] = [1, 3, 6, 12, 25, 50, 75, 100];

impl SensorStudy<'_> {
    fn fitting_work(&self) -> impl Iterator<Item = Work> {
        self.methods().into_iter().map(work).chain(self.data.samples.log.as_ref().map(|_| PAST))
    }

    pub async fn train(&self) -> Result<Model> {
        let run = self.run;
        let evaluation = self.data.evaluation(self.recipe, run.seed("test"))?;
        let folds = evaluation.folds().len();
        self.fitting_work().for_each(|work| run.plan(work.times(folds as u32 + 1)));
        [PREPARING, TESTING.times(folds as u32)].into_iter().for_each(|work| run.plan(work));
        run.host.emit(Event::Sensor(sensor::Event::Prepared(summary(&evaluation))));
        run.completed(PREPARING);

        let test = async |(number, fold)| -> Result<FoldResult> {
            let name = format!("fold {number}");
            if let Some(tested) = run.restore(&name) {
                self.fitting_work().chain([TESTING]).for_each(|work| run.skipped(work));
                return Ok(tested);
            }
            let tested = self.test(number, fold, folds).await?;
            run.save(&name, &tested);
            run.completed(TESTING);
            Ok(tested)
        };
        // Each fit holds its inputs, so only as many are under way as it takes to keep the workers busy.
        let tests =
            stream::iter(evaluation.folds().iter().enumerate().map(test)).buffered(run.host.workers().div_ceil(3));
        let all = self.data.all();
        let last = async {
            let fit = Fitting::new(self, None, &all).fit().await?;
            let ensemble = self.show_ensemble(&fit).await;
            Ok((fit, ensemble))
        };
        let ((mut fit, ensemble), tested) = try_join!(last, tests.try_collect::<Vec<_>>())?;
        fit.predictor.evidence_models[0].interval = self.final_interval(&evaluation, &tested, &fit);
        let report = self.report(&evaluation, &tested, &fit, ensemble);
        let window = self.data.survey().and_then(|survey| survey.window);
        let (context, clock_error) = (self.data.context, self.data.clock_error);
        let familiarity = self.data.samples.images.as_deref().and_then(Frames::familiarity);
        let schema = self.data.schema.clone();
        Ok(Model { report, predictor: fit.predictor, context, familiarity, window, schema, clock_error })
    }

    async fn show_ensemble(&self, fit: &Fit) -> Option<Ensemble> {
        let candidate = fit.candidates.iter().find(|candidate| candidate.method == Method::Boltzmann)?;
        let mut ensemble =
            Ensemble { members: candidate.members.clone(), filters: Vec::new(), reconstructions: Vec::new() };
        let heaviest = candidate.blend.0.iter().max_by(|a, b| a.0.total_cmp(&b.0))?.1.extractor.as_ref()?;
        if let (FeatureExtractor::Boltzmann(visible @ (Visible::Pixels | Visible::HalvedPixels), stack), Some(images)) =
            (&heaviest.extractor, &self.data.samples.images)
        {
            let inputs = self.data.samples.inputs(None, &Lags::default(), &thinned(&fit.samples, 60));
            let layout = Layout { bands: images.bands.len() };
            ensemble.filters = layout.filters(stack);
            ensemble.reconstructions =
                layout.reconstructions(self.run.host.device(), stack, &*visible.of(&inputs)?).await;
        }
        self.run.host.emit(Event::Sensor(sensor::Event::Ensemble(ensemble.clone())));
        Some(ensemble)
    }

    /// The validation RMSE against the training length, for machines from several seeds.
    pub async fn stability(&self) -> Result<Comparison> {
        let (all, work) = (self.data.all(), work(Method::Boltzmann));
        let fitting = Fitting::new(self, None, &all);
        let problem = fitting.problem().0;
        let table = fitting.read_table(&problem.target)?;
        let model = table.as_ref().map(|(preparation, checks)| (preparation, checks));
        let checked = self.data.samples.checked(model, Purpose::Learning)?;
        let inputs = fitting.inputs(checked.as_ref().map(|checked| &checked.past), &Lags::default());
        let seeds = self.recipe.repeats.unwrap_or(STABILITY_SEEDS);
        self.run.plan(work.times(seeds));
        let chain = async |seed: u32| {
            let members = fitting.chain(&problem, &inputs, fitting.plan(seed, STABILITY_EPOCHS.into())).await?;
            self.run.completed(work);
            <Result<_>>::Ok(members.into_iter().map(|member| member.0).collect())
        };
        Ok(Comparison { seeds: try_join_all((0..seeds).map(chain)).await?, simulated: self.simulated })
    }
}
