//! The paper's comparisons, with SMOTE and class weights beside them.

use emberlens_protocol::Result;
use emberlens_protocol::risk::{Comparison, ImbalanceStrategy};

use super::RiskStudy;
use super::evaluate::{Experiment, FOLD};
use super::screening::GanSchedule;

const STRATEGIES: [ImbalanceStrategy; 7] = [
    ImbalanceStrategy::RealOnly,
    ImbalanceStrategy::ClassWeights,
    ImbalanceStrategy::Smote,
    ImbalanceStrategy::VirtualProportional,
    ImbalanceStrategy::VirtualBalanced,
    ImbalanceStrategy::MixedProportional,
    ImbalanceStrategy::MixedBalanced,
];
const AMOUNTS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
const BATCHES: [f64; 4] = [8.0, 16.0, 32.0, 64.0];
const LEARNING_RATES: [f64; 4] = [0.0001, 0.0005, 0.002, 0.01];

impl RiskStudy<'_> {
    pub(super) async fn compare(&self) -> Result<Comparison> {
        let evaluation = self.evaluation()?;
        let folds = evaluation.folds();
        self.run.plan(FOLD.times((folds.len() * (1 + BATCHES.len() + LEARNING_RATES.len())) as u32));
        let usual = GanSchedule::new(self.recipe, 0);
        let trials = async |name: &str, arms: Vec<_>, schedule| {
            let experiment =
                Experiment { arms, schedule, trees: self.trees(), importance_folds: 0, checks_inputs: true };
            let outcomes = self.cross_validate(name, folds, &experiment).await?;
            <Result<_>>::Ok(self.score_arms(&experiment.arms, &evaluation, evaluation.units(), &outcomes))
        };
        let arms = STRATEGIES.map(|strategy| (strategy, 1.0)).into_iter();
        let arms = arms.chain(AMOUNTS.map(|amount| (ImbalanceStrategy::MixedBalanced, amount)));
        let mut strategies = trials("remedies", arms.collect(), usual).await?;
        let amounts = AMOUNTS.into_iter().zip(strategies.split_off(STRATEGIES.len())).collect();
        let vary = async |name: &str, values: [f64; 4], change: fn(&mut GanSchedule, f64)| {
            let mut series = Vec::new();
            for value in values {
                let (mut schedule, arms) =
                    (usual, vec![(ImbalanceStrategy::RealOnly, 1.0), (ImbalanceStrategy::MixedBalanced, 1.0)]);
                change(&mut schedule, value);
                series.push((value, trials(&format!("{name} {value}"), arms, schedule).await?.remove(1)));
            }
            <Result<_>>::Ok(series)
        };
        let batches = vary("batch", BATCHES, |schedule, batch| schedule.gan.batch = batch as usize).await?;
        let learning_rates =
            vary("rate", LEARNING_RATES, |schedule, rate| schedule.gan.learning_rate = rate as f32).await?;
        Ok(Comparison { holdout: self.holdout(&evaluation), strategies, amounts, batches, learning_rates })
    }
}
