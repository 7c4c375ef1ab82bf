package rig

import "daybook/cmd/daybook/api"

func init() { commonHeaders = append(commonHeaders, api.RequestIDHeader) }
