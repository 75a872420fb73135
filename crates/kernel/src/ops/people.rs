//! The changes to people and tokens that reach beyond `access`: to waiting requests, and to the proxy.

use candid::Principal;
use neutron_protocol::{
    admin::{MintRequest, Minted},
    people::Terms,
};

use super::Kernel;
use crate::{Result, access::Identity};

impl Kernel {
    pub async fn mint(&self, minter: &Identity, request: MintRequest) -> Result<Minted> {
        let mut minted = self.access.mint(minter, request).await?;
        if minted.bearer.is_some() {
            minted.warning = self.update_proxy().await.err().map(|refusal| refusal.message);
            // A node that is behind would turn the bearer away.
            self.base.management().pass_two_rounds().await;
        }
        Ok(minted)
    }

    pub async fn revoke(&self, revoker: &Identity, name: &str) -> Result {
        self.calls.approvals.void_for_token(self.access.revoke(revoker, name)?);
        self.tell_proxy().await
    }

    pub async fn change_person(&self, editor: &Identity, id: u64, terms: Terms) -> Result {
        self.access.change_person(editor, id, terms)?;
        self.tell_proxy().await
    }

    pub async fn remove_person(&self, owner: &Identity, id: u64) -> Result {
        let tokens = self.access.tokens(owner);
        self.access.remove_person(id)?;
        let theirs = tokens.iter().filter(|it| it.person.as_ref().is_some_and(|it| it.id == id));
        theirs.for_each(|token| self.calls.approvals.void_for_token(token.id));
        self.calls.approvals.void_for_person(id);
        self.notifier.forget_removed_people();
        self.brokers.forget_person(id);
        self.tell_proxy().await
    }

    pub async fn remove_owner(&self, owner: &Identity, principal: Principal) -> Result {
        match self.access.remove_owner(owner, principal)? {
            Some(id) => self.remove_person(owner, id).await,
            None => Ok(()),
        }
    }

    /// The gate holds to the change from here on, whether or not the proxy hears of it now.
    pub(super) async fn tell_proxy(&self) -> Result {
        self.update_proxy().await.or(Ok(()))
    }
}
