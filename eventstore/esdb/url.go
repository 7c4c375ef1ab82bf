package esdb

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	driver "github.com/EventStore/EventStore-Client-Go/v4/esdb"
)

const defaultLog logName = "daybook"

var (
	validLog = regexp.MustCompile(`^[A-Za-z0-9_]{1,64}$`)

	// clientSettings are all that the client knows. It would pass over a misspelled one.
	clientSettings = []string{
		"tls", "tlsCaFile", "tlsVerifyCert", "userCertFile", "userKeyFile", "nodePreference", "defaultDeadline",
		"maxDiscoverAttempts", "discoveryInterval", "gossipTimeout", "keepAliveInterval", "keepAliveTimeout",
	}
)

// parseURL never shows the credentials to the client's parser, whose errors quote their input.
func parseURL(raw string) (*driver.Configuration, logName, error) {
	raw, user, err := cutUser(raw)
	if err != nil {
		return nil, "", err
	}
	raw, log, err := cutLog(raw)
	if err != nil {
		return nil, "", err
	}
	config, err := driver.ParseConnectionString(raw)
	if err != nil {
		return nil, "", err
	}
	config.Username = user.Username()
	config.Password, _ = user.Password()
	config.Logger = driver.NoopLogging()
	return config, log, checkConfig(config)
}

// cutUser takes everything up to the last "@" for credentials, so that no part of a
// badly escaped password is left in the rest.
func cutUser(raw string) (rest string, user *url.Userinfo, err error) {
	scheme, rest, _ := strings.Cut(raw, "://")
	if scheme != "esdb" && scheme != "esdb+discover" {
		return "", nil, errors.New("it must begin with esdb:// or esdb+discover://")
	}
	at := strings.LastIndex(rest, "@")
	if at < 0 {
		return raw, nil, nil
	}
	parsed, err := url.Parse("//" + rest[:at] + "@host")
	if err != nil || strings.ContainsAny(rest[:at], "/?#") {
		return "", nil, errors.New(`percent-encode the user, the password and any "@" after them`)
	}
	if password, _ := parsed.User.Password(); password == "" || parsed.User.Username() == "" {
		return "", nil, errors.New("credentials need both a user and a password")
	}
	return scheme + "://" + rest[at+1:], parsed.User, nil
}

func cutLog(raw string) (rest string, log logName, err error) {
	address, query, _ := strings.Cut(raw, "?")
	settings, err := url.ParseQuery(query)
	if err != nil {
		return "", "", errors.New("its settings are malformed")
	}
	log = defaultLog
	if names, ok := settings["log"]; ok {
		if len(names) > 1 || !validLog.MatchString(names[0]) {
			return "", "", errors.New("log must be one name of up to 64 letters, digits and underscores")
		}
		log = logName(names[0])
		settings.Del("log")
	}
	for key := range settings {
		if !slices.ContainsFunc(clientSettings, func(known string) bool { return strings.EqualFold(known, key) }) {
			return "", "", fmt.Errorf("unknown setting %q", key)
		}
	}
	return address + "?" + settings.Encode(), log, nil
}

func checkConfig(config *driver.Configuration) error {
	switch {
	case config.DisableTLS && (config.Username != "" || config.UserCertFile != ""):
		return errors.New("credentials need TLS: with tls=false they would not be sent")
	case config.NodePreference != driver.NodePreferenceLeader:
		return errors.New("nodePreference must be leader: other nodes may be behind")
	case config.MaxDiscoverAttempts < 1 || config.GossipTimeout < 1:
		return errors.New("maxDiscoverAttempts and gossipTimeout must be at least 1")
	case config.DefaultDeadline != nil && *config.DefaultDeadline <= 0:
		return errors.New("defaultDeadline must be a positive number of milliseconds")
	}
	return config.Validate()
}
