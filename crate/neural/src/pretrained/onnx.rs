//! MobileNet as ONNX.

use std::collections::HashMap;
use std::marker::PhantomData;

use emberlens_kernels::Convolution;
use emberlens_onnx::Value;
use emberlens_protocol::{Error, FeatureNetwork};

use super::{Folded, fold_layers, mobilenet};
use crate::onnx::{Parameters, standardise};

struct Writer<'g>(HashMap<String, Folded>, PhantomData<Value<'g>>);

impl<'g> mobilenet::Layers for Writer<'g> {
    type Images = Value<'g>;

    fn shape(&self, name: &str) -> Option<[usize; 4]> {
        self.0.get(name).map(|layer| layer.shape)
    }

    fn apply(&self, name: &str, images: Value<'g>, convolution: Convolution) -> Value<'g> {
        let Folded { shape, filter, bias } = &self.0[name];
        Parameters { shape: *shape, filter, bias }.convolve(images, convolution)
    }

    fn average(&self, images: Value<'g>) -> Value<'g> {
        images.map("GlobalAveragePool")
    }
}

/// The features of images of MobileNet's size, with values from 0 to 255. It takes timm's file.
pub fn mobilenet_onnx<'g>(safetensors: &[u8], images: Value<'g>) -> Result<Value<'g>, Error> {
    let network = FeatureNetwork::Mobilenet;
    let layers = fold_layers(network, safetensors).ok_or(Error::MissingAsset { asset: network.asset().into() })?;
    let [mean, spread] = mobilenet::ARCHITECTURE.scaling();
    Ok(mobilenet::forward(&Writer(layers, PhantomData), standardise(images, &mean, &spread)).map("Flatten"))
}
