//! `randomness`: bytes that nobody could foresee.

use candid::Principal;
use neutron_broker::capacity::Lane;
use neutron_protocol::{
    Code,
    broker::{Kind, SOLE},
};

use super::{Brokers, resources::Record};
use crate::Result;

const DRAWS: Lane = Lane { work: "draws", per_resource: 4, per_app: 4, overall: 4 };

impl Brokers {
    pub async fn random_bytes(&self, signer: Principal) -> Result<[u8; 32]> {
        self.draw(&self.resource_of(signer, Kind::Randomness, SOLE)?.selected()?).await
    }

    pub(super) async fn draw(&self, record: &Record) -> Result<[u8; 32]> {
        let permit = self.permit(record, DRAWS, 0)?;
        let bytes = self.base.management().entropy().await;
        permit.settle(bytes.map_err(|refusal| Code::ManagementFailure.because(refusal.message)), 0)
    }
}
