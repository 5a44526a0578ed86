//! The candidates that learn features: the Boltzmann ensemble, and the baselines that it stands beside.

use emberlens_data::random::stream;
use emberlens_neural::BoltzmannConfig;
use emberlens_protocol::Result;
use emberlens_protocol::sensor::{Member, Method};
use emberlens_stats::Matrix;
use emberlens_stats::regression::tuning::{self, SearchBudget};
use emberlens_stats::regression::{CrossValidated, Problem, blend_weights};
use futures::future::{join_all, try_join_all};
use futures::{join, try_join};
use rand::RngExt;

use super::features::{ExtractorKind, FeaturePipeline, Visible};
use super::fitting::{FittedCandidate, Fitting};
use super::inputs::Inputs;
use super::learner::{Blend, Learner, Regressor, weighted_sum};
use super::preset::{Ensembling, SensorPreset};
use super::tasks::{FitExtractors, HostTrialRunner, TuneRidge};
use crate::job::submit;

/// Of widths for each principal component. The other features share one width, as in the paper.
const ROUNDS: usize = 2;

impl Fitting<'_> {
    fn preset(&self) -> &'static SensorPreset {
        SensorPreset::of(self.study.recipe)
    }

    pub fn plan(&self, chain: u32, epochs: Vec<u32>) -> BoltzmannConfig {
        let hidden = self.preset().hidden;
        let batch = self.study.recipe.batch.map_or(32, |batch| batch as usize);
        BoltzmannConfig { hidden, epochs, batch, seed: self.seed(&format!("boltzmann {chain}")) }
    }

    fn plans(&self) -> Vec<BoltzmannConfig> {
        // In this study, a recipe's `steps` are epochs.
        let max_epochs = self.study.recipe.steps.unwrap_or(self.preset().max_epochs);
        match self.preset().ensemble {
            Ensembling::Independent { members } => {
                let mut random = stream(self.seed("lengths"), "");
                (0..members).map(|chain| self.plan(chain, vec![random.random_range(1..=max_epochs)])).collect()
            }
            Ensembling::Snapshots { machines, snapshots } => {
                let epochs = |rank: u32| (max_epochs * (rank + 1)).div_ceil(machines * snapshots);
                let lengths = |chain: u32| (0..snapshots).map(|number| epochs(number * machines + chain)).collect();
                (0..machines).map(|chain| self.plan(chain, lengths(chain))).collect()
            }
        }
    }

    async fn lssvr(
        &self,
        problem: &Problem,
        (extractor, rows): (FeaturePipeline, Matrix),
        rounds: usize,
    ) -> CrossValidated<Learner> {
        let (bench, problem) = (HostTrialRunner(self.host()), Problem { rows: rows.into(), ..problem.clone() });
        let budget =
            SearchBudget { search_rows: 2000, search_basis: 100, rounds, basis: self.preset().basis, knots: 0 };
        let tuned = tuning::finish(&bench, &problem, tuning::search(&bench, &problem, budget).await, budget).await;
        tuned.map(|lssvr| Learner {
            extractor: Some(extractor),
            reads_table: false,
            regressor: Regressor::Lssvr(lssvr),
        })
    }

    /// For each of the plan's epochs, a stack with its LSSVR.
    pub async fn chain(
        &self,
        problem: &Problem,
        inputs: &Inputs,
        plan: BoltzmannConfig,
    ) -> Result<Vec<(Member, CrossValidated<Learner>)>> {
        let visible = if inputs.pixels.is_some() { self.preset().visible } else { Visible::Table };
        let learned =
            submit(self.host(), FitExtractors::new(ExtractorKind::Boltzmann(visible, plan.clone()), inputs)).await?;
        let fitted = join_all(learned.into_iter().map(|features| self.lssvr(problem, features, 0))).await;
        let member = |(epochs, fitted): (u32, CrossValidated<Learner>)| {
            (Member { epochs, weight: 0.0, validation_rmse: self.in_units(fitted.error) }, fitted)
        };
        Ok(plan.epochs.into_iter().zip(fitted).map(member).collect())
    }

    pub async fn ensemble(&self, problem: &Problem, inputs: &Inputs) -> Result<FittedCandidate> {
        let chains = try_join_all(self.plans().into_iter().map(|plan| self.chain(problem, inputs, plan))).await?;
        let (mut members, fitted): (Vec<Member>, Vec<CrossValidated<Learner>>) = chains.into_iter().flatten().unzip();
        let predictions = Vec::from_iter(fitted.iter().map(|member| member.held_out.as_slice()));
        let weights = blend_weights(problem, &predictions);
        let held_out = weighted_sum(weights.iter().copied().zip(predictions));
        members.iter_mut().zip(&weights).for_each(|(member, &weight)| member.weight = weight);
        members.sort_by_key(|member| member.epochs);
        let blends = Vec::from_iter(fitted.into_iter().map(|member| Blend::of(member.model)));
        let blend = Blend::mixing(weights.into_iter().zip(&blends));
        let error = problem.error(&held_out);
        Ok(self.announce(FittedCandidate { method: Method::Boltzmann, blend, held_out, error, members }))
    }

    pub async fn on_images(&self, problem: &Problem, inputs: &Inputs) -> Result<Vec<FittedCandidate>> {
        let host = self.host();
        let baseline = async |method: Method, kind: ExtractorKind| {
            let features = submit(host, FitExtractors::new(kind, inputs)).await?.remove(0);
            <Result<_>>::Ok(self.candidate(method, self.lssvr(problem, features, 0).await))
        };
        let on_components = async {
            let (extractor, rows) = submit(host, FitExtractors::new(ExtractorKind::Pixels, inputs)).await?.remove(0);
            let ridge = submit(host, TuneRidge(Problem { rows: rows.clone().into(), ..problem.clone() }));
            let joint = async {
                let both = (extractor.clone(), rows.beside(inputs.table.as_ref()?));
                let fitted = self.lssvr(problem, both, SearchBudget::TABLE.rounds).await;
                Some(self.candidate(Method::Joint, fitted.map(|learner| Learner { reads_table: true, ..learner })))
            };
            let (ridge, lssvr, joint) =
                join!(ridge, self.lssvr(problem, (extractor.clone(), rows.clone()), ROUNDS), joint);
            let learner =
                |ridge| Learner { extractor: Some(extractor), reads_table: false, regressor: Regressor::Ridge(ridge) };
            Ok([
                Some(self.candidate(Method::ComponentsRidge, ridge.map(learner))),
                Some(self.candidate(Method::Components, lssvr)),
                joint,
            ])
        };
        let (grey, components, parts, pretrained, ensemble) = try_join!(
            baseline(Method::GreyRatios, ExtractorKind::GreyRatios),
            on_components,
            baseline(Method::Parts, ExtractorKind::Parts { seed: self.seed("parts") }),
            baseline(Method::Pretrained, ExtractorKind::Pretrained),
            self.ensemble(problem, inputs),
        )?;
        Ok([ensemble, grey, parts, pretrained].into_iter().chain(components.into_iter().flatten()).collect())
    }
}
