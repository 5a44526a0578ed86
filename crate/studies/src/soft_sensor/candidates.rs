//! Which candidates a run fits, which of them may be blended, and what each costs.

use emberlens_protocol::sensor::{Evidence, Method};
use emberlens_protocol::{Regressor as Asked, Stage};

use super::SensorStudy;
use super::preset::SensorPreset;
use crate::progress::Work;

/// Weighing spikes and searching for the past and the kernel.
pub const PAST: Work = Work { stage: Stage::Select, count: 1, cost: 2500.0 };

pub fn work(method: Method) -> Work {
    let cost = match method {
        Method::Mean => 1.0,
        Method::Ridge | Method::ComponentsRidge => 100.0,
        Method::Lssvr | Method::LogLssvr | Method::DetrendedLssvr | Method::Boltzmann => 2500.0,
        Method::Forest => 1000.0,
        Method::GreyRatios | Method::Components | Method::Parts | Method::Pretrained | Method::Joint => 400.0,
    };
    Work { stage: Stage::Fit, count: 1, cost }
}

impl SensorStudy<'_> {
    /// What the model can predict from, the fullest first.
    pub fn evidence(&self) -> Vec<Evidence> {
        match (&self.data.samples.images, &self.data.samples.log) {
            (Some(_), Some(_)) => vec![Evidence::Both, Evidence::Images, Evidence::Table],
            (Some(_), None) => vec![Evidence::Images],
            (None, _) => vec![Evidence::Table],
        }
    }

    /// Every candidate that is fitted, if only to stand beside the others.
    pub fn methods(&self) -> Vec<Method> {
        let (images, table) = (self.data.samples.images.is_some(), self.data.samples.log.is_some());
        let transforms = SensorPreset::of(self.recipe).transforms_target;
        let all = [
            (true, &[Method::Mean][..]),
            (table, &[Method::Ridge, Method::Lssvr]),
            (table && transforms, &[Method::LogLssvr]),
            (table && transforms && self.data.is_in_time, &[Method::DetrendedLssvr]),
            (table && self.asked() == Asked::Auto, &[Method::Forest]),
            (images || self.asked() == Asked::DbmLssvr, &[Method::Boltzmann]),
            (
                images,
                &[Method::GreyRatios, Method::Parts, Method::Pretrained, Method::ComponentsRidge, Method::Components],
            ),
            (images && table, &[Method::Joint]),
        ];
        all.into_iter().filter(|group| group.0).flat_map(|group| group.1).copied().collect()
    }

    fn asked(&self) -> Asked {
        let preset = SensorPreset::of(self.recipe);
        match self.recipe.regressor {
            Asked::Auto if self.data.samples.images.is_some() => preset.regressor_on_images,
            Asked::Auto => preset.regressor_on_tables,
            asked => asked,
        }
    }

    /// Whether a candidate may have a share of the blend for this evidence.
    pub fn admits(&self, evidence: Evidence, method: Method) -> bool {
        let has_images = self.data.samples.images.is_some();
        let reads = match method {
            Method::Mean => evidence,
            Method::Ridge | Method::Lssvr | Method::LogLssvr | Method::DetrendedLssvr | Method::Forest => {
                Evidence::Table
            }
            Method::Boltzmann if !has_images => Evidence::Table,
            Method::Joint => Evidence::Both,
            _ => Evidence::Images,
        };
        let is_asked = match self.asked() {
            Asked::Auto => true,
            Asked::Lssvr => {
                matches!(
                    method,
                    Method::Lssvr | Method::LogLssvr | Method::DetrendedLssvr | Method::Components | Method::Joint
                )
            }
            Asked::DbmLssvr => method == Method::Boltzmann || method == Method::Lssvr && has_images,
        };
        is_asked && (evidence == reads || evidence == Evidence::Both)
    }
}
