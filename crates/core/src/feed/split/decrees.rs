//! Carries out `CONFIG`, `VERB` and `FORGET`, which the first part decrees and every part applies.

use super::session::Session;
use super::transport::Transport;
use crate::feed::commands::ForgetRequest;
use crate::feed::steps::{
    Decree, DecreeRequest, Issued, MOST_FORGOTTEN, OwnerLinks, OwnersRequest, Request, Status,
};
use crate::feed::storage::Rule;
use reco_base::error::{Result, fail, quoted};

impl<T: Transport> Session<'_, T> {
    /// Has every part apply a new decree, and returns how many activities that removed. If a part cannot be reached at
    /// the start, nothing is changed.
    pub async fn decree(&self, request: DecreeRequest<'_>) -> Result<usize> {
        let (issued, mut removed): (Issued, usize) = loop {
            // After a failover, the first part can be the one that is behind. It must not use a number twice.
            let statuses = self.values_of_all::<Status>(&Request::Status).await?;
            let generations: Vec<_> = statuses.iter().map(|status| status.generation).enumerate().collect();
            let generation = self.level_generations(&generations).await?;
            match self.ask(0, &Request::Decree { generation, request: request.clone() }).await?.outcome()? {
                Ok(issued) => break issued,
                Err(_) => self.wait_for(0, "it lacks an earlier CONFIG, VERB or FORGET").await?,
            }
        };
        let (generation, request) = (issued.generation, Request::CatchUp(vec![issued]));
        let replies = self.run_all((1..self.parts()).map(|part| self.step(part, &request))).await?;
        for (reply, part) in replies.iter().zip(1..) {
            match reply.outcome::<(u64, usize)>()? {
                Ok((reached, removed_there)) if reached >= generation => removed += removed_there,
                _ => self.catch_up(part, 0).await?,
            }
        }
        Ok(removed)
    }

    pub async fn set_verb(&self, verb: &str, rule: Rule) -> Result<()> {
        if rule != Rule::default() {
            let request = Request::Owners(OwnersRequest { verbs: vec![verb], ..OwnersRequest::default() });
            for reply in self.ask_each(&request).await {
                if let Some((_, refusal)) = reply?.value::<OwnerLinks>()?.refused_verbs.pop() {
                    return Err(refusal);
                }
            }
        }
        self.decree(DecreeRequest::AsGiven(Decree::Verb(verb.into(), rule))).await.map(drop)
    }

    pub async fn forget(&self, request: &ForgetRequest<'_>) -> Result<usize> {
        let mut names = vec![request.id.into()];
        if request.with_owned {
            // An owner's part may not have heard yet that something has been sold.
            self.empty_outboxes(&(0..self.parts()).collect::<Vec<_>>()).await?;
            let Some(owned) = self.with_all_it_owns(request.id, MOST_FORGOTTEN - 1).await? else {
                let id = quoted(request.id);
                fail!(
                    "{id} and what it owns are more than {MOST_FORGOTTEN} entities; forget some of those first"
                );
            };
            names = owned;
            names.sort_unstable();
        }
        self.decree(DecreeRequest::AsGiven(Decree::Forget(names))).await
    }
}
