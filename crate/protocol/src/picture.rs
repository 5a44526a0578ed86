use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_bytes::ByteBuf;

/// The side, in pixels, of the square that the classifier and the GANs work on.
pub const SIDE: usize = 64;

/// `SIDE` × `SIDE` RGB pixels, row by row. Cloning shares the bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture(Arc<[u8]>);

impl Picture {
    pub const BYTES: usize = SIDE * SIDE * 3;

    /// # Panics
    /// Unless there are exactly [`Self::BYTES`] bytes.
    pub fn new(rgb: &[u8]) -> Self {
        assert_eq!(rgb.len(), Self::BYTES);
        Self(rgb.into())
    }

    pub fn rgb(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Picture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Picture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rgb = ByteBuf::deserialize(deserializer)?;
        if rgb.len() != Self::BYTES {
            return Err(de::Error::invalid_length(rgb.len(), &"a 64×64 RGB picture"));
        }
        Ok(Self::new(&rgb))
    }
}

/// The bytes of a PNG file.
pub type Png = ByteBuf;

/// A pretrained network whose pooled activations describe an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FeatureNetwork {
    #[default]
    Mobilenet,
    Inception,
}

impl FeatureNetwork {
    /// The side of the square image that it reads.
    pub const fn side(self) -> usize {
        match self {
            Self::Mobilenet => 224,
            Self::Inception => 299,
        }
    }

    /// The number of features for each image.
    pub const fn width(self) -> usize {
        match self {
            Self::Mobilenet => 1024,
            Self::Inception => 2048,
        }
    }

    /// Where the site keeps its weights.
    pub const fn asset(self) -> &'static str {
        match self {
            Self::Mobilenet => "models/mobilenet.safetensors",
            Self::Inception => "models/inception.safetensors",
        }
    }
}
