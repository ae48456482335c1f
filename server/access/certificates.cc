#include "server/access/certificates.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>
#include <vector>

#include "server/access/secret_file.h"

namespace signpost {
namespace {

using Certificate = std::shared_ptr<X509>;

std::shared_ptr<BIO> ReaderOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

// Declines to give a password for an encrypted key. OpenSSL would otherwise ask on the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

absl::StatusOr<std::vector<Certificate>> ReadCertificates(std::string_view flag,
                                                          const std::string& pem) {
  const std::shared_ptr<BIO> reader = ReaderOf(pem);
  std::vector<Certificate> certificates;
  while (X509* certificate = PEM_read_bio_X509(reader.get(), nullptr, NoPassword, nullptr))
    certificates.emplace_back(certificate, X509_free);
  const bool ended = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ERR_clear_error();
  if (certificates.empty() || !ended)
    return Invalid("{}: the file must hold whole certificates, in PEM", flag);
  return certificates;
}

absl::StatusOr<std::shared_ptr<SSL_CTX>> MakeContext(const std::string& chain_pem,
                                                     const std::string& key_pem) {
  SP_ASSIGN_OR_RETURN(const std::vector<Certificate> chain,
                      ReadCertificates("--tls-cert", chain_pem));
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(ReaderOf(key_pem).get(), nullptr, NoPassword, nullptr),
      EVP_PKEY_free);
  if (!key)
    return Invalid("--tls-key: the file must hold a private key, in PEM and without a password");
  if (X509_check_private_key(chain[0].get(), key.get()) != 1)
    return Invalid("--tls-key: it is not the key of the first certificate in --tls-cert");
  if (X509_cmp_current_time(X509_get0_notAfter(chain[0].get())) < 0)
    return Invalid("--tls-cert: the certificate has expired");
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  bool usable = context && SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) == 1 &&
                SSL_CTX_use_certificate(context.get(), chain[0].get()) == 1 &&
                SSL_CTX_use_PrivateKey(context.get(), key.get()) == 1;
  for (size_t i = 1; usable && i < chain.size(); ++i)
    usable = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  if (!usable)
    return Invalid("--tls-cert: OpenSSL refuses it: {}",
                   reason != nullptr ? reason : "no reason given");
  return context;
}

// Makes the descriptor `copy` refer to a file in memory that holds `text`, in one atomic step. If
// `copy` is negative, it is set to a new descriptor.
absl::Status ReplaceCopy(const std::string& text, int& copy) {
  const int fresh = memfd_create("tls", MFD_CLOEXEC);
  bool done = fresh >= 0 && write(fresh, text.data(), text.size()) == std::ssize(text);
  if (done && copy < 0) copy = fresh;
  done = done && (copy == fresh || dup3(fresh, copy, O_CLOEXEC) >= 0);
  if (fresh >= 0 && fresh != copy) close(fresh);
  return done ? absl::OkStatus() : absl::InternalError("cannot copy the TLS files in memory");
}

}  // namespace

Certificates::~Certificates() {
  for (const int copy : {identity_copy_, client_ca_copy_}) {
    if (copy >= 0) close(copy);
  }
}

absl::StatusOr<bool> Certificates::Reload() {
  SP_ASSIGN_OR_RETURN(const std::string chain, ReadSecretFile("--tls-cert", files_.chain));
  SP_ASSIGN_OR_RETURN(const std::string key, ReadSecretFile("--tls-key", files_.key));
  std::string client_ca;
  if (!files_.client_ca.empty()) {
    SP_ASSIGN_OR_RETURN(client_ca, ReadSecretFile("--tls-client-ca", files_.client_ca));
  }
  const std::string all = chain + key + client_ca;
  if (all == in_use_ && !all.empty()) return false;
  if (!files_.client_ca.empty())
    SP_RETURN_IF_ERROR(ReadCertificates("--tls-client-ca", client_ca).status());
  SP_ASSIGN_OR_RETURN(std::shared_ptr<SSL_CTX> context, MakeContext(chain, key));
  SP_RETURN_IF_ERROR(ReplaceCopy(chain == key ? chain : chain + "\n" + key, identity_copy_));
  SP_RETURN_IF_ERROR(ReplaceCopy(client_ca, client_ca_copy_));
  in_use_ = all;
  const MutexLock lock(mutex_);
  context_ = std::move(context);
  return true;
}

std::shared_ptr<SSL_CTX> Certificates::context() const {
  const MutexLock lock(mutex_);
  return context_;
}

int64_t Certificates::expiry() const {
  tm time{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context().get())), &time);
  return timegm(&time);
}

}  // namespace signpost
