//! Numbers on the host, and their way to and from a device.

use std::{fmt, ops::Deref, sync::Arc};

use burn::tensor::{Device, Tensor, TensorData};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

const _: () = assert!(cfg!(target_endian = "little"), "floats are stored as they lie in memory");

/// Shared floats that serialise as one run of bytes and compare bit by bit.
#[derive(Clone, Default)]
pub struct Floats(Arc<Vec<f32>>);

impl Floats {
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.len().is_multiple_of(4).then(|| bytemuck::pod_collect_to_vec(bytes).into())
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    pub fn into_vec(self) -> Vec<f32> {
        Arc::unwrap_or_clone(self.0)
    }

    pub fn upload(&self, device: &Device) -> Tensor<1> {
        upload(self.to_vec(), [self.len()], device)
    }

    pub async fn download(tensor: Tensor<1>) -> Self {
        download(tensor).await.into()
    }

    pub async fn download_some(tensor: Option<Tensor<1>>) -> Option<Self> {
        Some(Self::download(tensor?).await)
    }
}

impl From<Vec<f32>> for Floats {
    fn from(values: Vec<f32>) -> Self {
        Self(Arc::new(values))
    }
}

impl Deref for Floats {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.0
    }
}

impl PartialEq for Floats {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl fmt::Debug for Floats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} floats", self.len())
    }
}

impl Serialize for Floats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.bytes())
    }
}

impl<'de> Deserialize<'de> for Floats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;

        impl de::Visitor<'_> for Bytes {
            type Value = Floats;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("the bytes of 32-bit floats")
            }

            fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Floats, E> {
                Floats::from_bytes(bytes).ok_or_else(|| E::invalid_length(bytes.len(), &self))
            }
        }

        deserializer.deserialize_bytes(Bytes)
    }
}

pub fn all_finite(values: &[f32]) -> bool {
    // Without an early exit, the loop vectorises.
    values.iter().fold(true, |finite, value| finite & (value.abs() <= f32::MAX))
}

pub fn upload<const RANK: usize>(values: Vec<f32>, shape: [usize; RANK], device: &Device) -> Tensor<RANK> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// # Panics
/// If the device is lost, which the page answers by starting another worker.
pub async fn download<const RANK: usize>(tensor: Tensor<RANK>) -> Vec<f32> {
    let data = tensor.into_data_async().await.expect("the device was lost");
    data.try_into_vec().expect("every tensor holds f32")
}
