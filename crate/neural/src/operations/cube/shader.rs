//! Puts a WGSL body together with its constants and buffers, and dispatches it through burn's runtime.
//!
//! A body defines `fn work(index: u32)`. Shapes are constants, so that their arithmetic folds away, but the number of
//! images is `image_count()`, so that a last, smaller batch does not compile the shader again.

use std::fmt::{Display, Write};

use burn::{
    cubecl::{
        CubeCount, CubeDim,
        prelude::KernelId,
        server::{Handle, KernelArguments},
    },
    tensor::DType,
};
use burn_wgpu::{CubeTensor, KernelSource, SourceKernel, SourceTemplate, into_contiguous};

const WORKGROUP: usize = 64;
/// WebGPU allows 65,535 workgroups along an axis.
const MOST_ACROSS: usize = 32_768;

pub fn dimensions<const RANK: usize>(tensor: &CubeTensor) -> [usize; RANK] {
    tensor.meta.shape().dims()
}

pub struct Shader {
    source: String,
    /// Any tensor on the device.
    resident: CubeTensor,
    buffers: Vec<Handle>,
    /// WebGPU leaves a buffer that the shader never names out of the layout, and then refuses to bind it.
    mentions: String,
    /// They share the buffer of the counts, since WebGPU promises only eight buffers.
    values: Vec<f32>,
}

struct Source(String);

impl KernelSource for Source {
    fn source(&self) -> SourceTemplate {
        SourceTemplate::new(self.0.clone())
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(self.0.clone())
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}

impl Shader {
    pub fn new(body: &str, resident: &CubeTensor) -> Self {
        Self {
            source: body.into(),
            resident: resident.clone(),
            buffers: Vec::new(),
            mentions: String::new(),
            values: Vec::new(),
        }
    }

    fn line(&mut self, line: impl Display) -> &mut Self {
        writeln!(self.source, "{line}").expect("a string takes any write");
        self
    }

    pub fn constant(&mut self, name: &str, value: impl Display) -> &mut Self {
        self.line(format_args!("const {name} = {value};"))
    }

    /// Declares `name`, and with it `name_at(row, part)` and `name_put(row, part, value)` for the four channels from
    /// `4 * part` on. Channels past the last are not written. They are read as zeros within the last part, and as anything beyond it.
    fn bind(&mut self, name: &str, buffer: Handle, channels: usize) -> &mut Self {
        let (binding, parts) = (self.buffers.len(), channels / 4);
        self.buffers.push(buffer);
        self.mentions += &format!("_ = {name}[0];");
        // burn packs tensors into shared buffers, and one buffer may not be bound both read-only and writable.
        let declare = format!("@group(0) @binding({binding}) var<storage, read_write> {name}");
        let (at, put) = (
            format!("fn {name}_at(row: u32, part: u32) -> vec4f"),
            format!("fn {name}_put(row: u32, part: u32, value: vec4f)"),
        );
        if channels.is_multiple_of(4) {
            self.line(format_args!(
                "{declare}: array<vec4f>;
                {at} {{ return {name}[row * {parts} + part]; }}
                {put} {{ if part < {parts} {{ {name}[row * {parts} + part] = value; }} }}"
            ))
        } else {
            self.line(format_args!(
                "{declare}: array<f32>;
                {at} {{
                    let start = row * {channels} + 4 * part;
                    let four = vec4f({name}[start], {name}[start + 1], {name}[start + 2], {name}[start + 3]);
                    return select(vec4f(), four, 4 * part + vec4u(0, 1, 2, 3) < vec4u({channels}));
                }}
                {put} {{
                    for (var lane = 0u; lane < 4 && 4 * part + lane < {channels}; lane++) {{
                        {name}[row * {channels} + 4 * part + lane] = value[lane];
                    }}
                }}"
            ))
        }
    }

    pub fn input(&mut self, name: &str, tensor: &CubeTensor, channels: usize) -> &mut Self {
        self.bind(name, into_contiguous(tensor.clone()).handle, channels)
    }

    pub fn output<const RANK: usize>(&mut self, name: &str, shape: [usize; RANK], channels: usize) -> CubeTensor {
        let CubeTensor { client, device, .. } = self.resident.clone();
        let buffer = client.empty(4 * shape.iter().product::<usize>());
        self.bind(name, buffer.clone(), channels);
        CubeTensor::new_contiguous(client, device, shape.into(), buffer, DType::F32)
    }

    /// For a buffer that the body names only in a branch that its constants rule out.
    pub fn absent(&mut self, name: &str) -> &mut Self {
        self.line(format_args!(
            "fn {name}_at(row: u32, part: u32) -> vec4f {{ return vec4f(); }}
            fn {name}_put(row: u32, part: u32, value: vec4f) {{}}"
        ))
    }

    /// Declares `name(index)`, for numbers that change from one dispatch to the next.
    pub fn values(&mut self, name: &str, values: &[f32]) -> &mut Self {
        self.values = values.to_vec();
        self.line(format_args!("fn {name}(index: u32) -> f32 {{ return bitcast<f32>(header[2 + index]); }}"))
    }

    /// Calls `work` for each index below `invocations`.
    pub fn run(mut self, invocations: usize, images: usize) {
        let header: Vec<u32> = [invocations as u32, images as u32]
            .into_iter()
            .chain(self.values.iter().map(|value| value.to_bits()))
            .collect();
        let (binding, mentions) = (self.buffers.len(), std::mem::take(&mut self.mentions));
        self.line(format_args!(
            "@group(0) @binding({binding}) var<storage, read_write> header: array<u32>;
            fn image_count() -> u32 {{ return header[1]; }}
            @compute @workgroup_size({WORKGROUP})
            fn main(@builtin(global_invocation_id) place: vec3u) {{
                {mentions}
                let index = place.y * {MOST_ACROSS} * {WORKGROUP} + place.x;
                if index < header[0] {{ work(index); }}
            }}"
        ));
        let client = self.resident.client;
        self.buffers.push(client.create_from_slice(bytemuck::cast_slice(&header)));
        let groups = invocations.div_ceil(WORKGROUP);
        client.launch(
            Box::new(SourceKernel::new(Source(self.source), CubeDim::new_1d(WORKGROUP as u32))),
            CubeCount::Static(groups.min(MOST_ACROSS) as u32, groups.div_ceil(MOST_ACROSS) as u32, 1),
            KernelArguments::new().with_buffers(self.buffers.into_iter().map(Handle::binding).collect()),
        );
    }
}
