//! A list of instances, and the growing vertex buffer that it is uploaded to.

use std::ops::Range;

use bytemuck::Pod;

use super::Gpu;
use super::fill_budget::{FillBudget, Quad};

/// The largest buffer that every device allows.
pub(super) const MAX_BYTES: usize = 256 << 20;

pub(super) struct Stream<T> {
    pub items: Vec<T>,
    buffer: Option<wgpu::Buffer>,
    uploaded: u32,
    /// So many at the start are not drawn.
    pub left_out: u32,
}

impl<T> Default for Stream<T> {
    fn default() -> Self {
        Self { items: Vec::new(), buffer: None, uploaded: 0, left_out: 0 }
    }
}

impl<T: Pod> Stream<T> {
    /// Copies `items` to the device. Any that no buffer could hold are dropped.
    pub fn upload(&mut self, gpu: &Gpu) {
        let items = std::mem::take(&mut self.items);
        self.upload_all(gpu, items.iter().copied());
        self.items = items;
    }

    /// The same for items that are made on the way, and so are never copied.
    pub fn upload_all(&mut self, gpu: &Gpu, items: impl ExactSizeIterator<Item = T>) {
        let count = items.len().min(MAX_BYTES / size_of::<T>());
        self.uploaded = count as u32;
        let Some(size) = wgpu::BufferSize::new((count * size_of::<T>()) as u64) else { return };
        self.buffer.take_if(|buffer| buffer.size() < size.get());
        let buffer = self.buffer.get_or_insert_with(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(std::any::type_name::<T>()),
                size: size.get().next_power_of_two(),
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        let Some(mut staged) = gpu.queue.write_buffer_with(buffer, 0, size) else { return };
        let mut bytes = staged.slice(..);
        for (index, item) in items.take(count).enumerate() {
            let start = index * size_of::<T>();
            bytes.slice(start..start + size_of::<T>()).copy_from_slice(bytemuck::bytes_of(&item));
        }
    }

    /// Leaves out the `items` that would paint too many pixels.
    pub fn limit_fill(&mut self, fill_budget: &FillBudget, quad: impl Fn(&T) -> Quad) {
        self.left_out = fill_budget.excess(self.items.iter().map(quad));
    }

    /// Draws a quad for each uploaded instance in `range`.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        range: Range<u32>,
    ) {
        let range = range.start.max(self.left_out)..range.end.min(self.uploaded);
        if let Some(buffer) = self.buffer.as_ref().filter(|_| !range.is_empty()) {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, range);
        }
    }
}
