//! Serves an athlete's history and gym to AI clients over MCP, and holds the link to their agents.
//!
//! ```no_run
//! # async fn example() -> anyhow::Result<()> {
//! use spotter_relay::{Relay, Scopes, Settings};
//!
//! let relay = Relay::open("data".as_ref(), Settings::default()).await?;
//! let server = relay.listen(tokio::net::TcpListener::bind("127.0.0.1:0").await?).await?;
//! let ann = "ann".parse()?;
//! relay.ensure_athlete(&ann).await?;
//! let token = relay.replace_token(&ann, "laptop", Scopes::all_but_erase()).await?;
//! let code = relay.add_agent(&ann, "garage", None).await?;
//! println!("{} {} {}", server.mcp_url(), token.expose(), code.encode());
//! server.run(tokio_util::sync::CancellationToken::new()).await;
//! # Ok(())
//! # }
//! ```

mod admin;
mod agents;
mod apps;
mod audit;
mod auth;
mod backup;
mod bus;
mod certificate;
pub mod cli;
mod coaching;
mod connections;
mod data_dir;
mod delivery;
mod directory;
mod edge;
mod erasure;
mod export;
mod fetch;
mod import;
mod in_process;
mod intake;
mod link;
mod live;
mod lock;
mod logbook;
mod mcp;
mod metrics;
mod oauth;
mod relay;
mod research;
mod server;
mod settings;
mod store;
mod sync;
mod tools;
mod turn;
mod under_way;
mod vault;
mod web;

pub use admin::{AgentEntry, AppEntry, AthleteChange, TokenEntry};
pub use auth::{Allowance, RateLimits, Scope, Scopes, TokenId};
pub use bus::BusAddress;
pub use connections::Login;
pub use directory::Athlete;
pub use edge::{HostPattern, OriginPattern, TrustedProxy};
pub use fetch::Network;
pub use import::{ImportOptions, Report as ImportReport};
pub use relay::Relay;
pub use research::Wikis;
pub use server::Server;
pub use settings::{AcmeSettings, BadSettings, CertificateSource, ProviderSettings, Reach, Settings, socket_address};
pub use tools::reference as tool_reference;
