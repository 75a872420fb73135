//! An archive that arrives in chunks, in any order.

use crate::{
    Code, Digest, Refusal,
    install::{CHUNK_BYTES, Chunk},
};

pub struct Assembly {
    bytes: Vec<u8>,
    arrived: Vec<bool>,
}

impl Assembly {
    pub fn new(size: usize) -> Self {
        Self { bytes: vec![0; size], arrived: vec![false; size.div_ceil(CHUNK_BYTES)] }
    }

    pub fn accept(&mut self, chunk: &Chunk) -> Result<(), Refusal> {
        let index = chunk.index as usize;
        let place = self.bytes.chunks_mut(CHUNK_BYTES).nth(index);
        let place = place.filter(|place| place.len() == chunk.content.len()).ok_or_else(|| {
            Code::InvalidArguments
                .because(format!("chunk {index} does not fit: cut the archive every 1 MiB"))
        })?;
        place.copy_from_slice(&chunk.content);
        self.arrived[index] = true;
        Ok(())
    }

    /// The whole archive, if it is the one that was announced.
    pub fn finish(self, announced: Digest) -> Result<Vec<u8>, Refusal> {
        if let Some(index) = self.arrived.iter().position(|arrived| !arrived) {
            return Err(Code::InvalidArchive
                .because(format!("chunk {index} never arrived: upload the archive again")));
        }
        if Digest::of(&self.bytes) != announced {
            return Err(Code::HashMismatch
                .because(format!("the chunks do not hash to {announced}: upload them again")));
        }
        Ok(self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(archive: &[u8], order: &[(u32, usize)]) -> Result<Vec<u8>, Code> {
        let (mut assembly, sha256) = (Assembly::new(archive.len()), Digest::of(archive));
        for &(index, from) in order {
            let content = archive.chunks(CHUNK_BYTES).nth(from).unwrap().to_vec().into();
            assembly.accept(&Chunk { sha256, index, content }).map_err(|no| no.code)?;
        }
        assembly.finish(sha256).map_err(|no| no.code)
    }

    #[test]
    fn chunks_arrive_in_any_order_and_each_fault_has_its_name() {
        let archive = [vec![1; CHUNK_BYTES], vec![2; CHUNK_BYTES], vec![3]].concat();
        assert!(assemble(&archive, &[(2, 2), (0, 0), (1, 1), (0, 0)]).unwrap() == archive);
        let fault = |order| assemble(&archive, order).err();
        assert_eq!(fault(&[(0, 1), (1, 0), (2, 2)]), Some(Code::HashMismatch));
        assert_eq!(fault(&[(0, 0), (2, 2)]), Some(Code::InvalidArchive));
        assert_eq!(fault(&[(0, 2)]), Some(Code::InvalidArguments));
        assert_eq!(fault(&[(u32::MAX, 0)]), Some(Code::InvalidArguments));
    }
}
