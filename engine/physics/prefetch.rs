//! Asks for the memory of coming events early. It has no effect on any result.
//!
//! Events come in order of time, so each is at a random place in memory, at the end of a chain: the
//! ball, its list, its neighbours, their lists. Each link is asked for a few events before the next.

use super::Physics;

/// Fewer balls than this fit the nearest caches.
pub(super) const WORTHWHILE: usize = 3000;

#[inline(always)]
fn fetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

impl Physics {
    #[inline]
    pub(super) fn prefetch_events(&mut self) {
        while let Some([third, second, first]) = self.queue.look_ahead(self.now) {
            for line in 0..3 {
                fetch(std::ptr::from_ref(&self.balls[first]).wrapping_byte_add(64 * line));
            }
            fetch(&self.paths[first]);
            fetch(&self.links[first]);
            fetch(self.ball_grid.bound(first));

            let partner = self.balls[second].plan.other as usize;
            fetch(self.balls.as_ptr().wrapping_add(partner));
            fetch(self.balls.as_ptr().wrapping_add(partner).wrapping_byte_add(64));
            fetch(self.links.as_ptr().wrapping_add(partner));

            for other in self.links[third].balls.iter().take(12).map(|link| link.other()) {
                fetch(&self.paths[other]);
                fetch(&self.links[other]);
                fetch(self.ball_grid.bound(other));
            }
        }
    }
}
