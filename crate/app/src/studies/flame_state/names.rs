//! The study's settings in words.

use emberlens_client::tr;
use emberlens_protocol::{Augment, FeatureNetwork, GanKind};

pub fn augment(augment: Augment) -> &'static str {
    match augment {
        Augment::Auto => tr!("Whichever validates best"),
        Augment::None => tr!("Real frames only"),
        Augment::Classic => tr!("Classic augmentation"),
        Augment::Gan => tr!("Generated images"),
        Augment::Mixed => tr!("Classic and generated"),
    }
}

pub fn gan(kind: GanKind) -> &'static str {
    match kind {
        GanKind::Dcgan => "DCGAN",
        GanKind::Plain => tr!("Plain GAN"),
        GanKind::Lsgan => "LSGAN",
    }
}

pub fn features(network: FeatureNetwork) -> &'static str {
    match network {
        FeatureNetwork::Mobilenet => "MobileNet",
        FeatureNetwork::Inception => "Inception-v3",
    }
}
